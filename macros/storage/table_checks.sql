{#- Checks that no model has to ask for. They find their tables in the graph. -#}

{% macro rollup_differences(name=none) %}
    {%- set queries = [] %}
    {%- for check in datadiet.call_python('checks', ['sums', name]) if check.measures %}
        {%- do queries.append(
            "select '" ~ check.model.name ~ "' as table_name from (" ~ datadiet.differences_from_parent(check) ~ ') as differences'
        ) %}
    {%- endfor %}
    {%- do return(queries | join('\nunion all\n')) %}
{% endmacro %}


{#- The list of protected countries may have changed, so before `thresholds_since` places are not compared. -#}
{% macro differences_from_parent(check) %}
    {%- set rollup, meta = 'datadiet.' ~ check.model.name, check.model.meta %}
    {%- set since = var('thresholds_since', none) %}
    {%- set is_current = check.period ~ " >= timestamp '" ~ since ~ "'" if since and check.period != '0' else 'true' %}
    {%- set compared = [] %}
    {%- set sums %}
        select
            {%- for column, value in check.columns.items() %}
            {%- do compared.append('case when ' ~ is_current ~ ' then ' ~ column ~ ' end' if since and column in check.places else column) %}
            {{ datadiet.unless_protected(value) if column in check.places else value }} as {{ column }},
            {%- endfor %}
            {%- for measure, value in check.measures.items() %}
            {{ value }} as {{ measure }}{{ ',' if not loop.last }}
            {%- endfor %}
        from datadiet.{{ check.parent.name }}
        where {{ meta.get('among', 'true') }}
    {%- endset %}
    {%- if meta.get('optional') %}
        {%- set sums = 'select * from (' ~ sums ~ ') as sums where ' ~ check.period ~ ' in (select ' ~ check.period ~ ' from ' ~ rollup ~ ')' %}
    {%- endif %}
    {{ datadiet.test_equals_private_rows(
        rollup, sums, compared, check.measures | list, period='cast(' ~ check.period ~ ' as string)'
    ) }}
{% endmacro %}


{% macro protected_places(stored) %}
    {%- set places = stored.named('place') if stored.zone == 'public' %}
    {%- do return(datadiet.test_shows_no_protected_country('datadiet.' ~ stored.name, places, stored.named('period') | first) if places else '') %}
{% endmacro %}


{#- An address counts inside a longer text too. A short id could be any word, and is not compared. -#}
{% macro kept_identifiers(name=none) %}
    {%- set queries = [] %}
    {%- for check in datadiet.call_python('checks', ['identifiers', name]) %}
        {%- set query %}
            select distinct '{{ check.model.name }}' as table_name
            from (
                {%- for table, column in check.identifiers %}
                select cast({{ column }} as string) as kept from datadiet.{{ table }} {{ 'union all' if not loop.last }}
                {%- endfor %}
            ) as identifiers
            semi join (
                select coalesce(nullif(regexp_extract(kept, '[0-9]+([.][0-9]+){3}', 0), ''), kept) as kept
                from (
                    {%- for column in check.texts %}
                    select distinct {{ column }} as kept from datadiet.{{ check.model.name }} {{ 'union all' if not loop.last }}
                    {%- endfor %}
                ) as texts
                where length(kept) >= 7
            ) as lasting using (kept)
        {%- endset %}
        {%- do queries.append(query) %}
    {%- endfor %}
    {%- do return(queries | join('\nunion all\n')) %}
{% endmacro %}
