title: Drivers investigator
aliases: [driver investigator, driver analysis, drivers]
summary: What drove a metric's change.
period: last month
parts:
  - {analysis: explain_change}
