{#- Stop on bad input, and keep only rows not yet stored. -#}
{% macro drop_copies(build) %}
    {% set counts = checked_counts(build, call_python('narrow', [this | string], on=build)) %}

    {#- Each round but the last leaves out at least one more file. -#}
    {% for _ in range(1000) %}
        {% do call_python('survey', [counts], on=build) %}
        {% set unseen_counts = [] %}
        {% if build.to_rewrite %}
            {% set rows = call_python('rows_to_compare', on=build) %}
            {% if build.may_have_twins %}
                {% if call_python('leave_out_twin', [twin_counts(rows.staged, rows.stored)], on=build) %}
                    {% continue %}
                {% endif %}
            {% endif %}
            {% set unseen = rows_not_yet_stored(rows.staged, rows.stored, rows.others, model.columns | list) %}
            {% do run_query(write_parquet(unseen, build.rewrite, build.layout)) %}
            {% do unseen_counts.extend(checked_counts(build, call_python('rewritten_rows', on=build))) %}
        {% endif %}
        {% if call_python('judge', [unseen_counts], on=build) %}
            {% break %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro checked_counts(build, rows) %}
    {% set survey %}
        select
            coalesce({{ hours_since_1970('period_start') }}, -1) as period_key,
            source_id,
            {%- for name, condition in build.conditions.items() %}
            count(*) filter (where {{ condition }}) as {{ name }},
            {%- endfor %}
            count(*) as row_count
        from {{ rows }}
        group by all
    {% endset %}
    {% do return(counts_of(survey)) %}
{% endmacro %}


{#- Twins are different lines, in different files, of one client's view of a page in one second. -#}
{% macro twin_counts(staged, stored) %}
    {% set view = "line_id, date_trunc('second', requested_at) as viewed_at, ip, page_title, host" %}
    {% set query %}
        with views as (
            select source_id, {{ view }} from {{ staged }} where request_kind = 'pageview'
            union all
            select -1 as source_id, {{ view }} from {{ stored }} where request_kind = 'pageview'
        ),

        new_views as (
            select *, count(*) over (partition by source_id) as new_count
            from (select distinct * from views where source_id >= 0) as staged
            anti join (select line_id from views where source_id < 0) as stored using (line_id)
        )

        select
            new_views.source_id,
            others.source_id as other_id,
            new_views.new_count,
            count(distinct new_views.line_id) as twin_count
        from new_views
        inner join views as others using (viewed_at, ip, page_title)
        where
            others.source_id < new_views.source_id
            and others.line_id != new_views.line_id
            and coalesce(others.host = new_views.host, true)
        group by all
    {% endset %}
    {% do return(counts_of(query)) %}
{% endmacro %}


{#-
    Equal rows in one file are separate, and equal rows in different files are copies. So a row
    belongs in the table as often as any one file has it. It is known by the digest of its line
    or, where it was never a line, by all its values.
-#}
{% macro rows_not_yet_stored(staged, stored, others, columns) %}
    {% set values = columns | reject('in', ['batch', 'source_id', 'line_id']) | list %}
    {% set row_key %}
        case when line_id is null then {{ hash_key(values) }} else {{ quick_key(['line_id']) }} end
    {% endset %}
    (
        with counts as (
            select row_key, source_id, count(*) as copies
            from (
                select {{ row_key }} as row_key, source_id from {{ staged }}
                union all
                select {{ row_key }} as row_key, -1 as source_id from {{ stored }}
                {%- if others %}
                union all
                select {{ row_key }} as row_key, -1 as source_id from {{ others }} as others
                semi join (select line_id from {{ staged }} where period_start is null) as undated
                    using (line_id)
                {%- endif %}
            ) as all_rows
            group by row_key, source_id
        ),

        shared as (
            select row_key, max(copies) - sum(if(source_id = -1, copies, 0)) as lacking
            from counts
            group by row_key
            having count(*) > 1
        )

        select {{ columns | join(', ') }}
        from (select *, {{ row_key }} as row_key from {{ staged }}) as staged
        anti join shared using (row_key)
        union all
        select {{ columns | join(', ') }}
        from (
            select *, row_number() over (partition by row_key order by source_id) as occurrence
            from (select *, {{ row_key }} as row_key from {{ staged }}) as staged
            inner join shared using (row_key)
            where lacking > 0
        ) as numbered
        where occurrence <= lacking
    )
{% endmacro %}


{% macro counts_of(query) %}
    {% set counts = [] %}
    {% for row in run_query(query) %}
        {% do counts.append(row.dict()) %}
    {% endfor %}
    {% do return(counts) %}
{% endmacro %}
