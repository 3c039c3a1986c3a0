{#-
    The threshold that a row is held to: the current one or, for periods before `thresholds_since`,
    the one that its release recorded in the column `recorded_in`.
-#}
{% macro threshold(current, recorded_in) -%}
    {%- set since = var('thresholds_since', none) -%}
    {%- if since and recorded_in -%}
        case when period_start < timestamp '{{ since }}' then {{ recorded_in }} else {{ current }} end
    {%- else -%}
        {{ current }}
    {%- endif -%}
{%- endmacro %}
