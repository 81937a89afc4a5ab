title: Cohort retention investigator
aliases: [cohort retention, cohort analysis, retention]
summary: How many of each month's new customers come back.
period: last 7 months
most_metrics: 0
parts:
  - {analysis: cohort_retention, of: the table}
