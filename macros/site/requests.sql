{#- People fetch files with curl and wget as much as with a browser. -#}
{% macro is_download() -%}
    (
        resource_kind = 'download' and is_get and status in (200, 206)
        and (agent_type = 'user' or category = 'http-library')
    )
{%- endmacro %}


{#- A restore without `private/` can leave a day with only its later hours. -#}
{% macro wholly_held_days() %}
    select distinct cast(period_start as date) as day from {{ ref('int_request_counts') }}
    except
    select cast(hour as date) as day
    from {{ ref('requests_hourly') }}
    anti join {{ ref('int_request_counts') }} on hour = hour_start
{% endmacro %}
