title: Funnel investigator
aliases: [funnel analysis, funnel]
summary: How many reach each step, and where most are lost.
period: last 30 days
most_metrics: 0
parts:
  - {analysis: show_funnel, of: the table}
