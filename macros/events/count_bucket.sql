{% macro count_bucket(count, buckets=none) -%}
    {%- set buckets = buckets or datadiet.edit_count_buckets() -%}
    {%- set number = 'try_cast(cast(' ~ count ~ ' as string) as double)' -%}
    case
        when {{ number }} < 0 or {{ number }} % 1 != 0 then null
        {%- if buckets is mapping and buckets.identifier is not defined %}
        {%- for lowest, label in buckets | dictsort | reverse %}
        when {{ number }} >= {{ lowest | int }} then {{ datadiet.literal(label) }}
        {%- endfor %}
        {%- else %}
        else (
            select max_by(bucket_label, bucket_lowest)
            from (select bucket as bucket_label, lowest as bucket_lowest from {{ buckets }}) as bounds
            where bucket_lowest <= {{ number }}
        )
        {%- endif %}
    end
{%- endmacro %}


{#- A project that installs this one has none of its seeds, and gets the seed's standard rows. -#}
{% macro edit_count_buckets() %}
    {% do return(
        ref('edit_count_buckets') if target.profile_name == 'datadiet'
        else {0: '0 edits', 1: '1-4 edits', 5: '5-99 edits', 100: '100-999 edits', 1000: '1000+ edits'}
    ) %}
{% endmacro %}
