{#- The host of a referrer that is a web address or an Android app, and otherwise ''. -#}
{% macro referer_host(referer) -%}
    {%- set authority = 'split_part(' ~ referer ~ ", '/', 3)" -%}
    case
        when {{ matches(referer, '^https?://[a-z0-9.-]*[a-z](/|$)') }} then {{ authority }}
        when {{ matches(referer, '(?i)^(https?|android-app)://') }}
            then {{ replace_all(lower_case(replace_all(authority, '[?#].*', '')), '^.*@|[.]?(:[0-9]*)?$', '') }}
        when {{ referer }} is not null then ''
    end
{%- endmacro %}


{#- The page that a referrer names, spelled as in a request. -#}
{% macro referer_path(referer) -%}
    '/' || {{ without_path_parameters('regexp_extract(' ~ referer ~ ", '^[^/]*//[^/?#]*/?([^?#]*)', 1)") }}
{%- endmacro %}


{#- Whether the host `site` is the site's own, by the column `project`. -#}
{% macro is_own_site(site) -%}
    {%- if var('site') == 'wikimedia' -%}
        {{ matches(site, '(^|[.])(mediawiki|wiktionary|wiki(books|data|functions|media|mediafoundation|news|pedia|quote|source|versity|voyage))[.]org$') }}
    {%- else -%}
        {#- Two names of one domain count as one site only where one lies under the other. -#}
        (
            {{ site }} = project
            or (contains(project, '.') and right({{ site }}, length(project) + 1) = '.' || project)
            or (contains({{ site }}, '.') and right(project, length({{ site }}) + 1) = '.' || {{ site }})
        )
    {%- endif -%}
{%- endmacro %}


{% macro listed_referers() %}
    {% set rows = seed_rows('referers') %}
    {% do return(rows | selectattr('is_wikimedias') | list if var('site') == 'wikimedia' else rows) %}
{% endmacro %}


{#- A host matches with its subdomains, `.*` is any country's ending, and an app matches by its start. -#}
{% macro hosts_pattern(hosts) %}
    {% set patterns = [] %}
    {% for host in hosts.split() %}
        {% set escaped = host | replace('.', '[.]') | replace('[.]*', '[.][a-z]{2,3}([.][a-z]{2,3})?') %}
        {% set is_app = host.split('.')[0] in ('com', 'org', 'ru', 'cz', 'ai') %}
        {% do patterns.append('^' ~ escaped ~ '([.].*)?' if is_app else '(^|[.])' ~ escaped) %}
    {% endfor %}
    {% do return('(' ~ patterns | join('|') ~ ')$') %}
{% endmacro %}


{#- The number of the first row of `referers` that lists a host. -#}
{% macro referer_number(site, listed) -%}
    case
        when {{ matches(site, hosts_pattern(listed | map(attribute='hosts') | join(' '))) }}
            then case
                {%- for row in listed %}
                when {{ matches(site, hosts_pattern(row.hosts)) }} then {{ loop.index }}
                {%- endfor %}
            end
    end
{%- endmacro %}


{% macro referer_entry(number, listed, column) -%}
    {{ list_item('split(' ~ literal(listed | map(attribute=column) | join(';')) ~ ", ';')", number) }}
{%- endmacro %}


{#- Wikimedia also takes an unlisted site for a search engine if its name says so. -#}
{% macro sounds_like_a_search_engine(site) -%}
    {%- if var('site') == 'wikimedia' -%}
        {{ matches(site, '(^|^.|[^e]|[^r]e|(^|[.])(pre|secure))(search|suche)') }}
    {%- else -%}
        {{ matches(site, '^(web)?(search|suche)[.][^.]+[.]') }}
    {%- endif -%}
{%- endmacro %}
