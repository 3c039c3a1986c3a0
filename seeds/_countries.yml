seeds:
  - name: countries
    description: >
      Every country that a geo database can name: ISO 3166-1, and `XK` for Kosovo. The
      differentially private mart takes its keys from here, and never from the requests.
    columns:
      - {name: country_code, description: Two capital letters.}
