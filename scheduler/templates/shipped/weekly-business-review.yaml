title: Weekly business review
aliases: [weekly review, business review, wbr]
summary: Last week against the week before, the trend, a breakdown and what drove the change.
period: last week
most_metrics: 4
parts:
  - {analysis: compare_metrics, of: all metrics}
  - {analysis: show_trend, period: last 13 weeks}
  - {analysis: compare_segments}
  - {analysis: explain_change}
