title: Anomaly investigator
aliases: [anomaly report, anomaly check, anomalies]
summary: Days that were out of the ordinary, and what lay behind them.
period: last 30 days
most_metrics: 4
parts:
  - {analysis: find_anomalies, of: each metric}
