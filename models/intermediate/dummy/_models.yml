models:
  - name: dummy_dataset
    description: >
      One row for each row of the first sheet of `dummy_workbook`, with that sheet's columns. All
      but those in `dummy_keep` are drawn from the workbook's pools.
    config:
      meta: {needs: dummy_workbook}
