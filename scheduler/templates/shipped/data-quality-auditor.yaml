title: Data quality auditor
aliases: [data quality audit, data quality report, data quality]
summary: Missing values, duplicates, ranges, orphans and freshness.
parts:
  - {analysis: check_quality, of: each table}
