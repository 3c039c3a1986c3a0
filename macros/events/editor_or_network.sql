{% macro editor_or_network(editor) -%}
    case
        when {{ matches(editor, '^([0-9]{1,3}([.][0-9]{1,3}){3}|[0-9a-f:]+/64)$') }} then {{ network(editor) }}
        else {{ editor }}
    end
{%- endmacro %}
