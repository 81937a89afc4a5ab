title: Concentration investigator
aliases: [concentration analysis, pareto analysis, concentration]
summary: How much rests on the largest few.
period: last 12 months
parts:
  - {analysis: show_concentration}
