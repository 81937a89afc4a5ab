title: Catalog writer
aliases: [catalogue writer, missing descriptions]
summary: Tables, columns and metrics that lack a description, and the way to a proposal.
parts:
  - {analysis: review_catalog, of: nothing}
