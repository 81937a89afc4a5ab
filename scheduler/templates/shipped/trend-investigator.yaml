title: Trend investigator
aliases: [trend analysis, trend]
summary: Where a metric is heading, and how fast.
period: last 12 months
parts:
  - {analysis: show_trend}
