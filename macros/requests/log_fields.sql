{#- For each kind of log: how a line is split, and where each logged field then is. -#}
{% macro log_fields() %}
    {% set name = webrequest_format() %}
    {% if name == 'caddy' %}
        {% do return(caddy_fields()) %}
    {% elif name in ('wikimedia_json', 'wikimedia_parquet') or not execute %}
        {% do return(wikimedia_json_fields()) %}
    {% endif %}
    {% do return(text_log_fields(call_python('log_format', [name]))) %}
{% endmacro %}


{% macro text_log_fields(format) %}
    {% set has = format.fields %}
    {% set fields = {'split': regex_fields('line', format.pattern, has)} %}
    {% for name in has %}
        {% do fields.update({name: 'f.' ~ name}) %}
    {% endfor %}

    {% if 'time_local' in has %}
        {% do fields.update(requested_at=parse_time('f.time_local', 'log')) %}
    {% elif 'time_iso' in has %}
        {% do fields.update(requested_at=parse_time("replace(replace(f.time_iso, ' +', '+'), ' -', '-')", 'iso')) %}
    {% elif 'time_seconds' in has %}
        {% do fields.update(requested_at=parse_time('f.time_seconds', 'seconds')) %}
    {% else %}
        {% do fields.update(requested_at=parse_time('try_cast(f.time_milliseconds as double) / 1000', 'seconds')) %}
    {% endif %}

    {% if 'request' in has %}
        {% do fields.update(method="split_part(f.request, ' ', 1)", target="split_part(f.request, ' ', 2)") %}
    {% elif 'target' not in has %}
        {% set query = "replace('?' || f.query, '??', '?')" if 'query' in has else "''" %}
        {% do fields.update(target='f.path || ' ~ query) %}
    {% endif %}

    {#- This chain is X-Forwarded-For with the connecting address added. -#}
    {% if 'forwarded_chain' in has and 'forwarded_for' not in has %}
        {% do fields.update(
            client=fields.client or "trim(split_part(f.forwarded_chain, ',', -1))",
            forwarded_for=replace_all('f.forwarded_chain', '(^|,)[^,]*$', '')
        ) %}
    {% elif 'real_ip' in has and 'forwarded_for' not in has %}
        {% do fields.update(forwarded_for='f.real_ip') %}
    {% endif %}
    {% do fields.update(method=fields.method or "'GET'") %}
    {% do return(fields) %}
{% endmacro %}


{% macro caddy_fields() %}
    {% set text, header = 'string', ['string'] %}
    {% set structure = {
        'ts': text, 'size': text, 'status': text, 'x_analytics': text,
        'request': {
            'client_ip': text, 'remote_ip': text, 'remote_addr': text,
            'method': text, 'host': text, 'uri': text,
            'headers': {'Referer': header, 'Sec-Purpose': header, 'Range': header, 'User-Agent': header, 'Accept-Language': header, 'X-Forwarded-For': header},
        },
        'resp_headers': {'Content-Type': header, 'X-Analytics': header},
    } %}
    {% set sent, answered = 'f.request.headers.', 'f.resp_headers.' %}
    {% do return({
        'split': json_fields('line', structure),
        'requested_at': 'coalesce(' ~ parse_time('f.ts', 'seconds') ~ ', ' ~ parse_time('f.ts', 'iso') ~ ')',
        'client': 'coalesce(f.request.client_ip, f.request.remote_ip, f.request.remote_addr)',
        'forwarded_for': comma_joined(sent ~ adapter.quote('X-Forwarded-For')),
        'method': 'f.request.method',
        'host': 'f.request.host',
        'target': 'f.request.uri',
        'status': 'f.status',
        'bytes_sent': 'f.size',
        'referer': list_item(sent ~ 'Referer', 1),
        'purpose': list_item(sent ~ adapter.quote('Sec-Purpose'), 1),
        'range_header': list_item(sent ~ adapter.quote('Range'), 1),
        'content_type': list_item(answered ~ adapter.quote('Content-Type'), 1),
        'user_agent': 'coalesce(' ~ list_item(sent ~ adapter.quote('User-Agent'), 1) ~ ", '-')",
        'accept_language': list_item(sent ~ adapter.quote('Accept-Language'), 1),
        'x_analytics': 'coalesce(f.x_analytics, ' ~ list_item(answered ~ adapter.quote('X-Analytics'), 1) ~ ')',
    }) %}
{% endmacro %}


{% macro wikimedia_json_fields() %}
    {% set names = [
        'dt', 'hostname', 'sequence', 'ip', 'x_forwarded_for', 'http_method', 'http_status', 'uri_host',
        'uri_path', 'uri_query', 'content_type', 'user_agent', 'accept_language', 'x_analytics',
        'referer', 'response_size', 'range',
    ] %}
    {% set target %}
        f.uri_path || case
            when coalesce(f.uri_query, '-') in ('-', '') then ''
            when f.uri_query like '?%' then f.uri_query
            else '?' || f.uri_query
        end
    {% endset %}
    {#- A server numbers its requests, which names a line in far fewer bytes than the line has. -#}
    {% do return({
        'split': json_fields('line', dict.fromkeys(names, 'string')),
        'identity': "if(f.sequence is null, line, concat_ws(' ', f.hostname, f.sequence, f.dt, f.ip, f.uri_path))",
        'requested_at': parse_time('f.dt', 'iso'),
        'client': 'f.ip',
        'forwarded_for': 'f.x_forwarded_for',
        'method': 'f.http_method',
        'host': 'f.uri_host',
        'path': 'f.uri_path',
        'target': target,
        'status': 'f.http_status',
        'bytes_sent': 'f.response_size',
        'referer': 'f.referer',
        'range_header': 'f.' ~ adapter.quote('range'),
        'content_type': 'f.content_type',
        'user_agent': "coalesce(f.user_agent, '-')",
        'accept_language': 'f.accept_language',
        'x_analytics': 'f.x_analytics',
    }) %}
{% endmacro %}
