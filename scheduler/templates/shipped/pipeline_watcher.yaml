title: Pipeline watcher
summary: Pipelines that have failed, are paused or overdue, or have lost most of their rows. For builders.
parts:
  - {analysis: watch_pipelines, of: nothing}
