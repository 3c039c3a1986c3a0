# dbt reads no arguments from the files in tests/generic, so the descriptions list them.
macros:
  - name: test_contributions_are_bounded
    description: |
      Fails for each address that counts for too many pages of a day, or twice for one.

      - `at_most`: The most pages.

  - name: test_noise_fits_the_budget
    description: |
      Fails for each day whose noise is missing, or too small or too large for its rho.

      - `readers`: The bounded rows, from which the true counts are recounted.
      - `pages_per_address`: The bound on those rows.

  - name: test_every_cell_has_noise
    description: |
      Fails where the cells that got noise are not all unprotected countries by all due pages.

      - `countries`: The list of countries.
      - `page_views`: The public views by day and page.
      - `views_over`: A page is due when users' views exceed this.

  - name: test_keys_are_public
    description: |
      Fails for each row with an unlisted country, or a page with too few public views.

      - `countries`: The list of countries.
      - `page_views`: The public views by day and page.
      - `views_over`: The number that users' views of a page must exceed.

  - name: test_drawn_once
    description: |
      Fails for each day whose rows are not those of one recorded draw.

      - `draws`: The noisy counts, while they are held.
      - `record`: The lasting record of each day's draw.
