title: Segment comparison investigator
aliases: [segment comparison, segments]
summary: How the groups of a dimension differ, and which are growing.
period: last month
parts:
  - {analysis: compare_segments}
