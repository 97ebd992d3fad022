openapi: 3.1.0
info:
  title: Lectern
  version: 0.1.0
  description: 'Reads the web for programs and language models: any URL as clean Markdown'
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
- url: /
security:
- {}
- key: []
paths:
  /r/{url}:
    get:
      operationId: read
      summary: Read a page or document as Markdown
      parameters:
      - name: url
        in: path
        required: true
        description: The page's URL with its query, plain or percent-encoded as a whole
        schema:
          type: string
      - $ref: '#/components/parameters/X-Respond-With'
      - $ref: '#/components/parameters/X-Return-Format'
      - $ref: '#/components/parameters/X-Max-Chars'
      - $ref: '#/components/parameters/X-Max-Tokens'
      - $ref: '#/components/parameters/X-Cursor'
      - $ref: '#/components/parameters/X-Section'
      - $ref: '#/components/parameters/X-Query'
      - $ref: '#/components/parameters/X-Token-Budget'
      - $ref: '#/components/parameters/X-Markdown-Chunking'
      - $ref: '#/components/parameters/X-With-Links-Summary'
      - $ref: '#/components/parameters/X-With-Images-Summary'
      - $ref: '#/components/parameters/X-Base'
      - $ref: '#/components/parameters/X-Debug'
      - $ref: '#/components/parameters/X-Target-Selector'
      - $ref: '#/components/parameters/X-Remove-Selector'
      - $ref: '#/components/parameters/X-Remove-Overlay'
      - $ref: '#/components/parameters/X-With-Iframe'
      - $ref: '#/components/parameters/X-With-Shadow-Dom'
      - $ref: '#/components/parameters/X-Md-Heading-Style'
      - $ref: '#/components/parameters/X-Md-Hr'
      - $ref: '#/components/parameters/X-Md-Bullet-List-Marker'
      - $ref: '#/components/parameters/X-Md-Em-Delimiter'
      - $ref: '#/components/parameters/X-Md-Strong-Delimiter'
      - $ref: '#/components/parameters/X-Md-Link-Style'
      - $ref: '#/components/parameters/X-Md-Link-Reference-Style'
      - $ref: '#/components/parameters/X-Retain-Links'
      - $ref: '#/components/parameters/X-Retain-Images'
      - $ref: '#/components/parameters/X-Keep-Img-Data-Url'
      - $ref: '#/components/parameters/X-No-Gfm'
      - $ref: '#/components/parameters/X-Engine'
      - $ref: '#/components/parameters/X-Timeout'
      - $ref: '#/components/parameters/X-Respond-Timing'
      - $ref: '#/components/parameters/X-Explore'
      - $ref: '#/components/parameters/X-Wait-For-Selector'
      - $ref: '#/components/parameters/X-No-Cache'
      - $ref: '#/components/parameters/X-Cache-Tolerance'
      - $ref: '#/components/parameters/DNT'
      - $ref: '#/components/parameters/X-Robots-Txt'
      - $ref: '#/components/parameters/X-Set-Cookie'
      - $ref: '#/components/parameters/X-User-Agent'
      - $ref: '#/components/parameters/X-Referer'
      - $ref: '#/components/parameters/X-Locale'
      - $ref: '#/components/parameters/X-Credentials-Origin'
      - $ref: '#/components/parameters/X-Proxy-Url'
      - $ref: '#/components/parameters/X-Allowed-Domains'
      - $ref: '#/components/parameters/X-Blocked-Domains'
      - $ref: '#/components/parameters/X-With-Generated-Alt'
      - $ref: '#/components/parameters/X-Proxy'
      responses:
        '200':
          description: Success
          content:
            text/plain:
              schema:
                type: string
            application/json:
              schema:
                $ref: '#/components/schemas/DataAnswer'
            text/event-stream:
              schema:
                type: string
            image/png: {}
        default:
          $ref: '#/components/responses/Failure'
  /r:
    post:
      operationId: readPosted
      summary: Read a URL, HTML or a file
      parameters:
      - $ref: '#/components/parameters/X-Respond-With'
      - $ref: '#/components/parameters/X-Return-Format'
      - $ref: '#/components/parameters/X-Max-Chars'
      - $ref: '#/components/parameters/X-Max-Tokens'
      - $ref: '#/components/parameters/X-Cursor'
      - $ref: '#/components/parameters/X-Section'
      - $ref: '#/components/parameters/X-Query'
      - $ref: '#/components/parameters/X-Token-Budget'
      - $ref: '#/components/parameters/X-Markdown-Chunking'
      - $ref: '#/components/parameters/X-With-Links-Summary'
      - $ref: '#/components/parameters/X-With-Images-Summary'
      - $ref: '#/components/parameters/X-Base'
      - $ref: '#/components/parameters/X-Debug'
      - $ref: '#/components/parameters/X-Target-Selector'
      - $ref: '#/components/parameters/X-Remove-Selector'
      - $ref: '#/components/parameters/X-Remove-Overlay'
      - $ref: '#/components/parameters/X-With-Iframe'
      - $ref: '#/components/parameters/X-With-Shadow-Dom'
      - $ref: '#/components/parameters/X-Md-Heading-Style'
      - $ref: '#/components/parameters/X-Md-Hr'
      - $ref: '#/components/parameters/X-Md-Bullet-List-Marker'
      - $ref: '#/components/parameters/X-Md-Em-Delimiter'
      - $ref: '#/components/parameters/X-Md-Strong-Delimiter'
      - $ref: '#/components/parameters/X-Md-Link-Style'
      - $ref: '#/components/parameters/X-Md-Link-Reference-Style'
      - $ref: '#/components/parameters/X-Retain-Links'
      - $ref: '#/components/parameters/X-Retain-Images'
      - $ref: '#/components/parameters/X-Keep-Img-Data-Url'
      - $ref: '#/components/parameters/X-No-Gfm'
      - $ref: '#/components/parameters/X-Engine'
      - $ref: '#/components/parameters/X-Timeout'
      - $ref: '#/components/parameters/X-Respond-Timing'
      - $ref: '#/components/parameters/X-Explore'
      - $ref: '#/components/parameters/X-Wait-For-Selector'
      - $ref: '#/components/parameters/X-No-Cache'
      - $ref: '#/components/parameters/X-Cache-Tolerance'
      - $ref: '#/components/parameters/DNT'
      - $ref: '#/components/parameters/X-Robots-Txt'
      - $ref: '#/components/parameters/X-Set-Cookie'
      - $ref: '#/components/parameters/X-User-Agent'
      - $ref: '#/components/parameters/X-Referer'
      - $ref: '#/components/parameters/X-Locale'
      - $ref: '#/components/parameters/X-Credentials-Origin'
      - $ref: '#/components/parameters/X-Proxy-Url'
      - $ref: '#/components/parameters/X-Allowed-Domains'
      - $ref: '#/components/parameters/X-Blocked-Domains'
      - $ref: '#/components/parameters/X-With-Generated-Alt'
      - $ref: '#/components/parameters/X-Proxy'
      requestBody:
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  url:
                    type: string
                    description: The page to read; with `html` or `file`, only the base of its links
                  html:
                    type: string
                    description: A page to convert, with no fetch and no scripts
                  file:
                    type: string
                    description: A document, as base64 or a multipart upload
                  pdf:
                    type: string
                    description: A synonym of `file`
                  urls:
                    type: array
                    items:
                      type: string
                    description: Up to 100 pages, answered as Open WebUI's web loader expects
              - $ref: '#/components/schemas/ReadOptions'
          application/x-www-form-urlencoded:
            schema:
              allOf:
              - type: object
                properties:
                  url:
                    type: string
                    description: The page to read; with `html` or `file`, only the base of its links
                  html:
                    type: string
                    description: A page to convert, with no fetch and no scripts
                  file:
                    type: string
                    description: A document, as base64 or a multipart upload
                  pdf:
                    type: string
                    description: A synonym of `file`
                  urls:
                    type: array
                    items:
                      type: string
                    description: Up to 100 pages, answered as Open WebUI's web loader expects
              - $ref: '#/components/schemas/ReadOptions'
          multipart/form-data:
            schema:
              allOf:
              - type: object
                properties:
                  url:
                    type: string
                    description: The page to read; with `html` or `file`, only the base of its links
                  html:
                    type: string
                    description: A page to convert, with no fetch and no scripts
                  file:
                    type: string
                    description: A document, as base64 or a multipart upload
                  pdf:
                    type: string
                    description: A synonym of `file`
                  urls:
                    type: array
                    items:
                      type: string
                    description: Up to 100 pages, answered as Open WebUI's web loader expects
              - $ref: '#/components/schemas/ReadOptions'
      responses:
        '200':
          description: Success
          content:
            text/plain:
              schema:
                type: string
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/DataAnswer'
                - type: array
                  items:
                    $ref: '#/components/schemas/LoadedPage'
            text/event-stream:
              schema:
                type: string
            image/png: {}
        default:
          $ref: '#/components/responses/Failure'
  /s/{query}:
    get:
      operationId: search
      summary: 'Search the web and read the results; `X-Respond-With: no-content` skips the reading'
      parameters:
      - name: query
        in: path
        required: true
        description: The words to search for
        schema:
          type: string
      - name: count
        in: query
        required: false
        description: How many results, from 0 to 20; 10 by default. `num` is a synonym
        schema:
          type: string
      - name: page
        in: query
        required: false
        description: The page of results, from 1
        schema:
          type: string
      - name: type
        in: query
        required: false
        description: '`web`, `news` or `images`'
        schema:
          type: string
      - name: provider
        in: query
        required: false
        description: '`google` or `bing`: ask only that engine of the SearXNG instance'
        schema:
          type: string
      - name: hl
        in: query
        required: false
        description: A language code
        schema:
          type: string
      - name: gl
        in: query
        required: false
        description: A country code, used with `hl`
        schema:
          type: string
      - name: site
        in: query
        required: false
        description: Only these sites; also the header X-Site. `ext`, `filetype`, `intitle` and `loc` work the same way
        schema:
          type: string
      - $ref: '#/components/parameters/X-Respond-With'
      - $ref: '#/components/parameters/X-Return-Format'
      - $ref: '#/components/parameters/X-Max-Chars'
      - $ref: '#/components/parameters/X-Max-Tokens'
      - $ref: '#/components/parameters/X-Cursor'
      - $ref: '#/components/parameters/X-Section'
      - $ref: '#/components/parameters/X-Query'
      - $ref: '#/components/parameters/X-Token-Budget'
      - $ref: '#/components/parameters/X-Markdown-Chunking'
      - $ref: '#/components/parameters/X-With-Links-Summary'
      - $ref: '#/components/parameters/X-With-Images-Summary'
      - $ref: '#/components/parameters/X-Base'
      - $ref: '#/components/parameters/X-Debug'
      - $ref: '#/components/parameters/X-Target-Selector'
      - $ref: '#/components/parameters/X-Remove-Selector'
      - $ref: '#/components/parameters/X-Remove-Overlay'
      - $ref: '#/components/parameters/X-With-Iframe'
      - $ref: '#/components/parameters/X-With-Shadow-Dom'
      - $ref: '#/components/parameters/X-Md-Heading-Style'
      - $ref: '#/components/parameters/X-Md-Hr'
      - $ref: '#/components/parameters/X-Md-Bullet-List-Marker'
      - $ref: '#/components/parameters/X-Md-Em-Delimiter'
      - $ref: '#/components/parameters/X-Md-Strong-Delimiter'
      - $ref: '#/components/parameters/X-Md-Link-Style'
      - $ref: '#/components/parameters/X-Md-Link-Reference-Style'
      - $ref: '#/components/parameters/X-Retain-Links'
      - $ref: '#/components/parameters/X-Retain-Images'
      - $ref: '#/components/parameters/X-Keep-Img-Data-Url'
      - $ref: '#/components/parameters/X-No-Gfm'
      - $ref: '#/components/parameters/X-Engine'
      - $ref: '#/components/parameters/X-Timeout'
      - $ref: '#/components/parameters/X-Respond-Timing'
      - $ref: '#/components/parameters/X-Explore'
      - $ref: '#/components/parameters/X-Wait-For-Selector'
      - $ref: '#/components/parameters/X-No-Cache'
      - $ref: '#/components/parameters/X-Cache-Tolerance'
      - $ref: '#/components/parameters/DNT'
      - $ref: '#/components/parameters/X-Robots-Txt'
      - $ref: '#/components/parameters/X-Set-Cookie'
      - $ref: '#/components/parameters/X-User-Agent'
      - $ref: '#/components/parameters/X-Referer'
      - $ref: '#/components/parameters/X-Locale'
      - $ref: '#/components/parameters/X-Credentials-Origin'
      - $ref: '#/components/parameters/X-Proxy-Url'
      - $ref: '#/components/parameters/X-Allowed-Domains'
      - $ref: '#/components/parameters/X-Blocked-Domains'
      - $ref: '#/components/parameters/X-With-Generated-Alt'
      - $ref: '#/components/parameters/X-Proxy'
      responses:
        '200':
          description: Success
          content:
            text/plain:
              schema:
                type: string
            application/json:
              schema:
                $ref: '#/components/schemas/Array_of_FoundAnswer'
            text/event-stream:
              schema:
                type: string
            image/png: {}
        default:
          $ref: '#/components/responses/Failure'
  /s:
    post:
      operationId: searchPosted
      summary: 'Search the web and read the results; `X-Respond-With: no-content` skips the reading'
      parameters:
      - $ref: '#/components/parameters/X-Respond-With'
      - $ref: '#/components/parameters/X-Return-Format'
      - $ref: '#/components/parameters/X-Max-Chars'
      - $ref: '#/components/parameters/X-Max-Tokens'
      - $ref: '#/components/parameters/X-Cursor'
      - $ref: '#/components/parameters/X-Section'
      - $ref: '#/components/parameters/X-Query'
      - $ref: '#/components/parameters/X-Token-Budget'
      - $ref: '#/components/parameters/X-Markdown-Chunking'
      - $ref: '#/components/parameters/X-With-Links-Summary'
      - $ref: '#/components/parameters/X-With-Images-Summary'
      - $ref: '#/components/parameters/X-Base'
      - $ref: '#/components/parameters/X-Debug'
      - $ref: '#/components/parameters/X-Target-Selector'
      - $ref: '#/components/parameters/X-Remove-Selector'
      - $ref: '#/components/parameters/X-Remove-Overlay'
      - $ref: '#/components/parameters/X-With-Iframe'
      - $ref: '#/components/parameters/X-With-Shadow-Dom'
      - $ref: '#/components/parameters/X-Md-Heading-Style'
      - $ref: '#/components/parameters/X-Md-Hr'
      - $ref: '#/components/parameters/X-Md-Bullet-List-Marker'
      - $ref: '#/components/parameters/X-Md-Em-Delimiter'
      - $ref: '#/components/parameters/X-Md-Strong-Delimiter'
      - $ref: '#/components/parameters/X-Md-Link-Style'
      - $ref: '#/components/parameters/X-Md-Link-Reference-Style'
      - $ref: '#/components/parameters/X-Retain-Links'
      - $ref: '#/components/parameters/X-Retain-Images'
      - $ref: '#/components/parameters/X-Keep-Img-Data-Url'
      - $ref: '#/components/parameters/X-No-Gfm'
      - $ref: '#/components/parameters/X-Engine'
      - $ref: '#/components/parameters/X-Timeout'
      - $ref: '#/components/parameters/X-Respond-Timing'
      - $ref: '#/components/parameters/X-Explore'
      - $ref: '#/components/parameters/X-Wait-For-Selector'
      - $ref: '#/components/parameters/X-No-Cache'
      - $ref: '#/components/parameters/X-Cache-Tolerance'
      - $ref: '#/components/parameters/DNT'
      - $ref: '#/components/parameters/X-Robots-Txt'
      - $ref: '#/components/parameters/X-Set-Cookie'
      - $ref: '#/components/parameters/X-User-Agent'
      - $ref: '#/components/parameters/X-Referer'
      - $ref: '#/components/parameters/X-Locale'
      - $ref: '#/components/parameters/X-Credentials-Origin'
      - $ref: '#/components/parameters/X-Proxy-Url'
      - $ref: '#/components/parameters/X-Allowed-Domains'
      - $ref: '#/components/parameters/X-Blocked-Domains'
      - $ref: '#/components/parameters/X-With-Generated-Alt'
      - $ref: '#/components/parameters/X-Proxy'
      requestBody:
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  q:
                    description: The words to search for
                  count:
                    description: How many results, from 0 to 20; 10 by default. `num` is a synonym
                  page:
                    description: The page of results, from 1
                  type:
                    description: '`web`, `news` or `images`'
                  provider:
                    description: '`google` or `bing`: ask only that engine of the SearXNG instance'
                  hl:
                    description: A language code
                  gl:
                    description: A country code, used with `hl`
                  site:
                    description: Only these sites; also the header X-Site. `ext`, `filetype`, `intitle` and `loc` work the same way
              - $ref: '#/components/schemas/ReadOptions'
          application/x-www-form-urlencoded:
            schema:
              allOf:
              - type: object
                properties:
                  q:
                    description: The words to search for
                  count:
                    description: How many results, from 0 to 20; 10 by default. `num` is a synonym
                  page:
                    description: The page of results, from 1
                  type:
                    description: '`web`, `news` or `images`'
                  provider:
                    description: '`google` or `bing`: ask only that engine of the SearXNG instance'
                  hl:
                    description: A language code
                  gl:
                    description: A country code, used with `hl`
                  site:
                    description: Only these sites; also the header X-Site. `ext`, `filetype`, `intitle` and `loc` work the same way
              - $ref: '#/components/schemas/ReadOptions'
          multipart/form-data:
            schema:
              allOf:
              - type: object
                properties:
                  q:
                    description: The words to search for
                  count:
                    description: How many results, from 0 to 20; 10 by default. `num` is a synonym
                  page:
                    description: The page of results, from 1
                  type:
                    description: '`web`, `news` or `images`'
                  provider:
                    description: '`google` or `bing`: ask only that engine of the SearXNG instance'
                  hl:
                    description: A language code
                  gl:
                    description: A country code, used with `hl`
                  site:
                    description: Only these sites; also the header X-Site. `ext`, `filetype`, `intitle` and `loc` work the same way
              - $ref: '#/components/schemas/ReadOptions'
      responses:
        '200':
          description: Success
          content:
            text/plain:
              schema:
                type: string
            application/json:
              schema:
                $ref: '#/components/schemas/Array_of_FoundAnswer'
            text/event-stream:
              schema:
                type: string
            image/png: {}
        default:
          $ref: '#/components/responses/Failure'
  /crawl:
    post:
      operationId: crawl
      summary: 'Read a site or a list of URLs: a JSON line for each page as it finishes, then a summary'
      parameters:
      - $ref: '#/components/parameters/X-Respond-With'
      - $ref: '#/components/parameters/X-Return-Format'
      - $ref: '#/components/parameters/X-Max-Chars'
      - $ref: '#/components/parameters/X-Max-Tokens'
      - $ref: '#/components/parameters/X-Cursor'
      - $ref: '#/components/parameters/X-Section'
      - $ref: '#/components/parameters/X-Query'
      - $ref: '#/components/parameters/X-Token-Budget'
      - $ref: '#/components/parameters/X-Markdown-Chunking'
      - $ref: '#/components/parameters/X-With-Links-Summary'
      - $ref: '#/components/parameters/X-With-Images-Summary'
      - $ref: '#/components/parameters/X-Base'
      - $ref: '#/components/parameters/X-Debug'
      - $ref: '#/components/parameters/X-Target-Selector'
      - $ref: '#/components/parameters/X-Remove-Selector'
      - $ref: '#/components/parameters/X-Remove-Overlay'
      - $ref: '#/components/parameters/X-With-Iframe'
      - $ref: '#/components/parameters/X-With-Shadow-Dom'
      - $ref: '#/components/parameters/X-Md-Heading-Style'
      - $ref: '#/components/parameters/X-Md-Hr'
      - $ref: '#/components/parameters/X-Md-Bullet-List-Marker'
      - $ref: '#/components/parameters/X-Md-Em-Delimiter'
      - $ref: '#/components/parameters/X-Md-Strong-Delimiter'
      - $ref: '#/components/parameters/X-Md-Link-Style'
      - $ref: '#/components/parameters/X-Md-Link-Reference-Style'
      - $ref: '#/components/parameters/X-Retain-Links'
      - $ref: '#/components/parameters/X-Retain-Images'
      - $ref: '#/components/parameters/X-Keep-Img-Data-Url'
      - $ref: '#/components/parameters/X-No-Gfm'
      - $ref: '#/components/parameters/X-Engine'
      - $ref: '#/components/parameters/X-Timeout'
      - $ref: '#/components/parameters/X-Respond-Timing'
      - $ref: '#/components/parameters/X-Explore'
      - $ref: '#/components/parameters/X-Wait-For-Selector'
      - $ref: '#/components/parameters/X-No-Cache'
      - $ref: '#/components/parameters/X-Cache-Tolerance'
      - $ref: '#/components/parameters/DNT'
      - $ref: '#/components/parameters/X-Robots-Txt'
      - $ref: '#/components/parameters/X-Set-Cookie'
      - $ref: '#/components/parameters/X-User-Agent'
      - $ref: '#/components/parameters/X-Referer'
      - $ref: '#/components/parameters/X-Locale'
      - $ref: '#/components/parameters/X-Credentials-Origin'
      - $ref: '#/components/parameters/X-Proxy-Url'
      - $ref: '#/components/parameters/X-Allowed-Domains'
      - $ref: '#/components/parameters/X-Blocked-Domains'
      - $ref: '#/components/parameters/X-With-Generated-Alt'
      - $ref: '#/components/parameters/X-Proxy'
      requestBody:
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  url:
                    type: string
                    description: Where to start. Links and sitemaps are followed to the pages under it
                  urls:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: 'In place of `url`: up to 10,000 pages to read, with no links followed'
                  maxPages:
                    type: integer
                    description: The most pages to report, failed ones included; 1,000 by default, up to 100,000
                  maxDepth:
                    type: integer
                    description: The most links to follow in a row; a sitemap's pages are one link away
                  include:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: Follow only addresses that match one of these, written as in robots.txt
                  exclude:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: Leave out addresses that match one of these
                  ignoreRobots:
                    type: boolean
                    description: Do not obey robots.txt, as for a site of your own
              - $ref: '#/components/schemas/ReadOptions'
          application/x-www-form-urlencoded:
            schema:
              allOf:
              - type: object
                properties:
                  url:
                    type: string
                    description: Where to start. Links and sitemaps are followed to the pages under it
                  urls:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: 'In place of `url`: up to 10,000 pages to read, with no links followed'
                  maxPages:
                    type: integer
                    description: The most pages to report, failed ones included; 1,000 by default, up to 100,000
                  maxDepth:
                    type: integer
                    description: The most links to follow in a row; a sitemap's pages are one link away
                  include:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: Follow only addresses that match one of these, written as in robots.txt
                  exclude:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: Leave out addresses that match one of these
                  ignoreRobots:
                    type: boolean
                    description: Do not obey robots.txt, as for a site of your own
              - $ref: '#/components/schemas/ReadOptions'
          multipart/form-data:
            schema:
              allOf:
              - type: object
                properties:
                  url:
                    type: string
                    description: Where to start. Links and sitemaps are followed to the pages under it
                  urls:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: 'In place of `url`: up to 10,000 pages to read, with no links followed'
                  maxPages:
                    type: integer
                    description: The most pages to report, failed ones included; 1,000 by default, up to 100,000
                  maxDepth:
                    type: integer
                    description: The most links to follow in a row; a sitemap's pages are one link away
                  include:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: Follow only addresses that match one of these, written as in robots.txt
                  exclude:
                    type:
                    - string
                    - array
                    items:
                      type: string
                    description: Leave out addresses that match one of these
                  ignoreRobots:
                    type: boolean
                    description: Do not obey robots.txt, as for a site of your own
              - $ref: '#/components/schemas/ReadOptions'
      responses:
        '200':
          description: Success
          content:
            application/x-ndjson:
              schema:
                $ref: '#/components/schemas/CrawlLine'
        default:
          $ref: '#/components/responses/Failure'
  /tools:
    get:
      operationId: listTools
      summary: Tool definitions, ready to pass to a model
      parameters:
      - name: format
        in: query
        required: false
        description: The API that the definitions are for
        schema:
          type: string
          enum:
          - mcp
          - openai
          - anthropic
          - gemini
          default: mcp
      - name: prefix
        in: query
        required: false
        description: Put before each tool's name
        schema:
          type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
        default:
          $ref: '#/components/responses/Failure'
  /tools/read_webpage:
    post:
      operationId: read_webpage
      summary: Read a web page or document (PDF, Office) as Markdown. For one fact on a long page, use query or section.
      parameters:
      - name: prefix
        in: query
        required: false
        description: Put before each tool's name
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
                maxChars:
                  type: integer
                  description: Default 20000
                cursor:
                  type: string
                  description: nextCursor of the last part
                section:
                  type: string
                  description: A heading or outline id
                query:
                  type: string
                  description: Only passages that match these words
                links:
                  type: boolean
                  description: List menu links (default true)
                images:
                  type: boolean
                  description: List images (default true)
                noCache:
                  type: boolean
                  description: Skip the cache
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webpage'
        default:
          $ref: '#/components/responses/Failure'
  /tools/search_web:
    post:
      operationId: search_web
      summary: Search the web. Each result comes with the passages of its page that best match.
      parameters:
      - name: prefix
        in: query
        required: false
        description: Put before each tool's name
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                query:
                  type: string
                count:
                  type: integer
                  description: Default 5, at most 20
              required:
              - query
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /tools/check_page:
    post:
      operationId: check_page
      summary: Load a page afresh and report errors, failed requests, broken images and phone overflow, with a screenshot.
      parameters:
      - name: prefix
        in: query
        required: false
        description: Put before each tool's name
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /tools/clone_page:
    post:
      operationId: clone_page
      summary: Rebuild a page as one clean, responsive HTML file, checked against the original.
      parameters:
      - name: prefix
        in: query
        required: false
        description: Put before each tool's name
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /sessions:
    post:
      operationId: openSession
      summary: Open a session; its browser starts on first use
      parameters: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                allowedDomains:
                  type:
                  - array
                  - 'null'
                  items:
                    type: string
                  description: The only domains that pages, redirects, pop-ups and frames may be on.
                  default: null
                blockedDomains:
                  type:
                  - array
                  - 'null'
                  items:
                    type: string
                  default: null
                readOnly:
                  type: boolean
                  description: Hide and refuse the tools that give a page input.
                  default: false
                tools:
                  type:
                  - array
                  - 'null'
                  items:
                    type: string
                  description: Tool names, or `reader` for those that need no session.
                  default: null
                viewport:
                  type:
                  - object
                  - 'null'
                  additionalProperties: true
                  description: '`{width, height, deviceScaleFactor, isMobile, hasTouch}`; 1280 by 800 by default.'
                  default: null
                locale:
                  type:
                  - string
                  - 'null'
                  default: null
                timezone:
                  type:
                  - string
                  - 'null'
                  description: Such as `Europe/Paris`.
                  default: null
                geolocation:
                  type:
                  - object
                  - 'null'
                  additionalProperties: false
                  properties:
                    latitude:
                      type: number
                      format: double
                    longitude:
                      type: number
                      format: double
                    accuracy:
                      type: number
                      format: double
                      description: In metres.
                      default: 0.0
                  required:
                  - latitude
                  - longitude
                  default: null
                userAgent:
                  type:
                  - string
                  - 'null'
                  default: null
                cookies:
                  type: array
                  items:
                    description: It needs a `url` or a `domain`.
                    type: object
                    properties:
                      name:
                        type: string
                      value:
                        type: string
                      url:
                        type:
                        - string
                        - 'null'
                      domain:
                        type:
                        - string
                        - 'null'
                      path:
                        type: string
                        default: /
                      expires:
                        description: In Unix seconds; -1 lasts for the session.
                        type: number
                        format: double
                        default: -1.0
                      httpOnly:
                        type: boolean
                        default: false
                      secure:
                        type: boolean
                        default: false
                      sameSite:
                        type: string
                        enum:
                        - Strict
                        - Lax
                        - None
                        default: Lax
                    required:
                    - name
                    - value
                  default: []
                headers:
                  type: object
                  additionalProperties:
                    type: object
                    additionalProperties:
                      type: string
                  description: 'By the origin that they go to: `{"https://api.example.com": {"X-Token": "…"}}`.'
                  default: {}
                httpCredentials:
                  type:
                  - object
                  - 'null'
                  additionalProperties: false
                  properties:
                    username:
                      type: string
                    password:
                      type: string
                    origin:
                      type: string
                      description: The only origin that may ask for them.
                  required:
                  - username
                  - password
                  - origin
                storageState:
                  type:
                  - object
                  - 'null'
                  additionalProperties: false
                  properties:
                    cookies:
                      type: array
                      items:
                        description: It needs a `url` or a `domain`.
                        type: object
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                          url:
                            type:
                            - string
                            - 'null'
                          domain:
                            type:
                            - string
                            - 'null'
                          path:
                            type: string
                            default: /
                          expires:
                            description: In Unix seconds; -1 lasts for the session.
                            type: number
                            format: double
                            default: -1.0
                          httpOnly:
                            type: boolean
                            default: false
                          secure:
                            type: boolean
                            default: false
                          sameSite:
                            type: string
                            enum:
                            - Strict
                            - Lax
                            - None
                            default: Lax
                        required:
                        - name
                        - value
                      default: []
                    origins:
                      type: array
                      items:
                        type: object
                        properties:
                          origin:
                            type: string
                          localStorage:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                            default: []
                        required:
                        - origin
                      default: []
                  description: A login, in Playwright's form.
                  default: null
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
                required:
                - id
                properties:
                  id:
                    type: string
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}:
    delete:
      operationId: closeSession
      summary: Close a session
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/state:
    get:
      operationId: exportState
      summary: Export the login
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StorageState'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools:
    get:
      operationId: listSessionTools
      summary: As /tools, under the session's policy
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/read_webpage:
    post:
      operationId: session_read_webpage
      summary: Read a web page or document (PDF, Office) as Markdown. For one fact on a long page, use query or section.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
                maxChars:
                  type: integer
                  description: Default 20000
                cursor:
                  type: string
                  description: nextCursor of the last part
                section:
                  type: string
                  description: A heading or outline id
                query:
                  type: string
                  description: Only passages that match these words
                links:
                  type: boolean
                  description: List menu links (default true)
                images:
                  type: boolean
                  description: List images (default true)
                noCache:
                  type: boolean
                  description: Skip the cache
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/search_web:
    post:
      operationId: session_search_web
      summary: Search the web. Each result comes with the passages of its page that best match.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                query:
                  type: string
                count:
                  type: integer
                  description: Default 5, at most 20
              required:
              - query
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/check_page:
    post:
      operationId: session_check_page
      summary: Load a page afresh and report errors, failed requests, broken images and phone overflow, with a screenshot.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/clone_page:
    post:
      operationId: session_clone_page
      summary: Rebuild a page as one clean, responsive HTML file, checked against the original.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/write_file:
    post:
      operationId: session_write_file
      summary: Write HTML, CSS or JavaScript to a site that only this browser can open. Returns its URL.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                path:
                  type: string
                content:
                  type: string
              required:
              - path
              - content
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_navigate:
    post:
      operationId: session_browser_navigate
      summary: Open a URL in the current tab. Returns a snapshot of the page, with refs to act by.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
              required:
              - url
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_navigate_back:
    post:
      operationId: session_browser_navigate_back
      summary: Go back.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_navigate_forward:
    post:
      operationId: session_browser_navigate_forward
      summary: Go forward.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_reload:
    post:
      operationId: session_browser_reload
      summary: Reload the page.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_resize:
    post:
      operationId: session_browser_resize
      summary: Resize the viewport.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                width:
                  type: integer
                height:
                  type: integer
              required:
              - width
              - height
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_close:
    post:
      operationId: session_browser_close
      summary: Close the browser, with its tabs and cookies.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_tab_list:
    post:
      operationId: session_browser_tab_list
      summary: List the tabs, counted from 0.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_tab_new:
    post:
      operationId: session_browser_tab_new
      summary: Open a tab and switch to it.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                url:
                  type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_tab_select:
    post:
      operationId: session_browser_tab_select
      summary: Switch to a tab.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                index:
                  type: integer
              required:
              - index
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_tab_close:
    post:
      operationId: session_browser_tab_close
      summary: Close a tab, by default the current one.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                index:
                  type: integer
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_snapshot:
    post:
      operationId: session_browser_snapshot
      summary: The page as an accessibility tree with refs. Actions already return what they changed.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                  description: Only this element
                find:
                  type: string
                  description: Only lines with this text, each with a ref
                cursor:
                  type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_read:
    post:
      operationId: session_browser_read
      summary: The current page's main content as Markdown, as it stands now.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                maxChars:
                  type: integer
                  description: Default 20000
                cursor:
                  type: string
                  description: nextCursor of the last part
                section:
                  type: string
                  description: A heading or outline id
                query:
                  type: string
                  description: Only passages that match these words
                links:
                  type: boolean
                  description: List menu links (default true)
                images:
                  type: boolean
                  description: List images (default true)
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_screenshot:
    post:
      operationId: session_browser_screenshot
      summary: A picture of the viewport, the whole page or one element.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                fullPage:
                  type: boolean
                ref:
                  type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_inspect:
    post:
      operationId: session_browser_inspect
      summary: An element's HTML, box and computed styles, by ref or CSS selector.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                selector:
                  type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_get_console_logs:
    post:
      operationId: session_browser_get_console_logs
      summary: The page's console messages and uncaught errors.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_get_network_requests:
    post:
      operationId: session_browser_get_network_requests
      summary: The page's requests, with statuses and failures.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_wait_for:
    post:
      operationId: session_browser_wait_for
      summary: Wait for text to appear or go, or for a time.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                text:
                  type: string
                textGone:
                  type: string
                time:
                  type: number
                  description: Seconds; with text, the most to wait
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_scroll:
    post:
      operationId: session_browser_scroll
      summary: Scroll the page or the element by a screen. With only a ref, bring it into view.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                direction:
                  type: string
                  enum:
                  - down
                  - up
                  - left
                  - right
                  - top
                  - bottom
                ref:
                  type: string
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_click:
    post:
      operationId: session_browser_click
      summary: Click an element.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                doubleClick:
                  type: boolean
              required:
              - ref
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_type:
    post:
      operationId: session_browser_type
      summary: Type key by key, after what the field holds.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                text:
                  type: string
                submit:
                  type: boolean
                  description: Then press Enter
              required:
              - ref
              - text
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_fill:
    post:
      operationId: session_browser_fill
      summary: Replace a field's value. Also sets dates, sliders and checkboxes (true or false).
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                value:
                  type: string
              required:
              - ref
              - value
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_press_key:
    post:
      operationId: session_browser_press_key
      summary: Press a key, such as Enter, ArrowDown or Control+a.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                key:
                  type: string
                ref:
                  type: string
              required:
              - key
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_hover:
    post:
      operationId: session_browser_hover
      summary: Move the mouse over an element.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
              required:
              - ref
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_select_option:
    post:
      operationId: session_browser_select_option
      summary: Choose in a select, by labels or values.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                values:
                  type: array
                  items:
                    type: string
              required:
              - ref
              - values
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_drag:
    post:
      operationId: session_browser_drag
      summary: Drag one element onto another.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                startRef:
                  type: string
                endRef:
                  type: string
              required:
              - startRef
              - endRef
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_file_upload:
    post:
      operationId: session_browser_file_upload
      summary: Give files from the upload folder to a file input or the button that opens one.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ref:
                  type: string
                paths:
                  type: array
                  items:
                    type: string
              required:
              - ref
              - paths
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_handle_dialog:
    post:
      operationId: session_browser_handle_dialog
      summary: Answer an alert, confirm or prompt.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                accept:
                  type: boolean
                promptText:
                  type: string
              required:
              - accept
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /sessions/{id}/tools/browser_evaluate:
    post:
      operationId: session_browser_evaluate
      summary: Run JavaScript in the page and return its value as JSON.
      parameters:
      - name: id
        in: path
        required: true
        description: The session's id
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                script:
                  type: string
              required:
              - script
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolResult'
        default:
          $ref: '#/components/responses/Failure'
  /agent:
    post:
      operationId: ask
      summary: Have the model answer a question. A stream has `step`, `screenshot` and `approval` events, then `result` or `error`
      parameters: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                question:
                  type: string
                history:
                  type: array
                  items:
                    anyOf:
                    - type: object
                      properties:
                        question:
                          type: string
                        answer: true
                      required:
                      - question
                      - answer
                    - type: object
                      properties:
                        role:
                          type: string
                          enum:
                          - user
                          - assistant
                        content:
                          type: string
                      required:
                      - role
                      - content
                  description: Earlier questions and their answers, oldest first.
                maxTurns:
                  type:
                  - integer
                  - 'null'
                  format: uint
                  minimum: 0
                  description: 'The most replies that the model may give: 20 by default, up to 100.'
                tokenBudget:
                  type:
                  - integer
                  - 'null'
                  format: uint
                  minimum: 0
                  description: Input and output tokens over the whole run; 500,000 by default.
                timeout:
                  type:
                  - integer
                  - 'null'
                  format: uint64
                  minimum: 0
                  description: 'Seconds for the whole run: 300 by default, up to 3,600.'
                schema:
                  description: A JSON Schema that the answer must match.
                requireApproval:
                  type: array
                  items:
                    type: string
                  description: Tools that wait for the caller's approval, which needs a streamed run. `acting` names all that give a page input.
                  default: []
                approvalTimeout:
                  type:
                  - integer
                  - 'null'
                  format: uint64
                  minimum: 0
                  description: Seconds of silence that count as a refusal; 120 by default.
                sessionId:
                  type:
                  - string
                  - 'null'
                  description: Work in this session, under its options, and leave it open.
                allowedDomains:
                  type:
                  - array
                  - 'null'
                  items:
                    type: string
                  description: The only domains that pages, redirects, pop-ups and frames may be on.
                  default: null
                blockedDomains:
                  type:
                  - array
                  - 'null'
                  items:
                    type: string
                  default: null
                readOnly:
                  type: boolean
                  description: Hide and refuse the tools that give a page input.
                  default: false
                tools:
                  type:
                  - array
                  - 'null'
                  items:
                    type: string
                  description: Tool names, or `reader` for those that need no session.
                  default: null
                viewport:
                  type:
                  - object
                  - 'null'
                  additionalProperties: true
                  description: '`{width, height, deviceScaleFactor, isMobile, hasTouch}`; 1280 by 800 by default.'
                  default: null
                locale:
                  type:
                  - string
                  - 'null'
                  default: null
                timezone:
                  type:
                  - string
                  - 'null'
                  description: Such as `Europe/Paris`.
                  default: null
                geolocation:
                  type:
                  - object
                  - 'null'
                  additionalProperties: false
                  properties:
                    latitude:
                      type: number
                      format: double
                    longitude:
                      type: number
                      format: double
                    accuracy:
                      type: number
                      format: double
                      description: In metres.
                      default: 0.0
                  required:
                  - latitude
                  - longitude
                  default: null
                userAgent:
                  type:
                  - string
                  - 'null'
                  default: null
                cookies:
                  type: array
                  items:
                    description: It needs a `url` or a `domain`.
                    type: object
                    properties:
                      name:
                        type: string
                      value:
                        type: string
                      url:
                        type:
                        - string
                        - 'null'
                      domain:
                        type:
                        - string
                        - 'null'
                      path:
                        type: string
                        default: /
                      expires:
                        description: In Unix seconds; -1 lasts for the session.
                        type: number
                        format: double
                        default: -1.0
                      httpOnly:
                        type: boolean
                        default: false
                      secure:
                        type: boolean
                        default: false
                      sameSite:
                        type: string
                        enum:
                        - Strict
                        - Lax
                        - None
                        default: Lax
                    required:
                    - name
                    - value
                  default: []
                headers:
                  type: object
                  additionalProperties:
                    type: object
                    additionalProperties:
                      type: string
                  description: 'By the origin that they go to: `{"https://api.example.com": {"X-Token": "…"}}`.'
                  default: {}
                httpCredentials:
                  type:
                  - object
                  - 'null'
                  additionalProperties: false
                  properties:
                    username:
                      type: string
                    password:
                      type: string
                    origin:
                      type: string
                      description: The only origin that may ask for them.
                  required:
                  - username
                  - password
                  - origin
                storageState:
                  type:
                  - object
                  - 'null'
                  additionalProperties: false
                  properties:
                    cookies:
                      type: array
                      items:
                        description: It needs a `url` or a `domain`.
                        type: object
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                          url:
                            type:
                            - string
                            - 'null'
                          domain:
                            type:
                            - string
                            - 'null'
                          path:
                            type: string
                            default: /
                          expires:
                            description: In Unix seconds; -1 lasts for the session.
                            type: number
                            format: double
                            default: -1.0
                          httpOnly:
                            type: boolean
                            default: false
                          secure:
                            type: boolean
                            default: false
                          sameSite:
                            type: string
                            enum:
                            - Strict
                            - Lax
                            - None
                            default: Lax
                        required:
                        - name
                        - value
                      default: []
                    origins:
                      type: array
                      items:
                        type: object
                        properties:
                          origin:
                            type: string
                          localStorage:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                            default: []
                        required:
                        - origin
                      default: []
                  description: A login, in Playwright's form.
                  default: null
              required:
              - question
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AgentResult'
            text/event-stream:
              schema:
                type: string
        default:
          $ref: '#/components/responses/Failure'
  /agent/approvals/{id}:
    post:
      operationId: decide
      summary: Approve or refuse a tool call
      parameters:
      - name: id
        in: path
        required: true
        description: From an `approval` event
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                approve:
                  type: boolean
              required:
              - approve
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /mcp:
    post:
      operationId: mcp
      summary: The tools over MCP's Streamable HTTP. The protocol describes the messages, and its GET and DELETE
      parameters: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required:
              - jsonrpc
              properties:
                jsonrpc:
                  const: '2.0'
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
                required:
                - jsonrpc
                properties:
                  jsonrpc:
                    const: '2.0'
            text/event-stream:
              schema:
                type: string
        default:
          $ref: '#/components/responses/Failure'
  /healthz:
    get:
      operationId: health
      summary: Whether the service is alive
      parameters: []
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /readyz:
    get:
      operationId: readiness
      summary: Whether it can read; fails, with the cure, if Chrome is there but cannot start
      parameters: []
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: '#/components/responses/Failure'
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      parameters: []
      responses:
        '200':
          description: Success
          content:
            text/plain:
              schema:
                type: string
        default:
          $ref: '#/components/responses/Failure'
  /openapi.yaml:
    get:
      operationId: description
      summary: This description
      parameters: []
      responses:
        '200':
          description: Success
          content:
            application/yaml: {}
        default:
          $ref: '#/components/responses/Failure'
components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: One of --api-keys, if any are set
  parameters:
    X-Respond-With:
      name: X-Respond-With
      in: header
      required: false
      description: The main content, the whole page as Markdown, the headings, HTML, visible text or a PNG. JSON can combine them
      schema:
        type: string
        default: content
        examples:
        - content
        - markdown
        - outline
        - html
        - text
        - screenshot
        - pageshot
    X-Return-Format:
      name: X-Return-Format
      in: header
      required: false
      description: The main content, the whole page as Markdown, the headings, HTML, visible text or a PNG. JSON can combine them
      schema:
        type: string
        default: content
        examples:
        - content
        - markdown
        - outline
        - html
        - text
        - screenshot
        - pageshot
    X-Max-Chars:
      name: X-Max-Chars
      in: header
      required: false
      description: Cut at a block boundary within this many characters
      schema:
        type: integer
    X-Max-Tokens:
      name: X-Max-Tokens
      in: header
      required: false
      description: Cut at a block boundary within this many tokens
      schema:
        type: integer
    X-Cursor:
      name: X-Cursor
      in: header
      required: false
      description: Continue where a cut ended
      schema:
        type: string
    X-Section:
      name: X-Section
      in: header
      required: false
      description: One section, by its id in the outline or its heading
      schema:
        type: string
    X-Query:
      name: X-Query
      in: header
      required: false
      description: The passages that best match these words, within the bound or 2,000 tokens
      schema:
        type: string
    X-Token-Budget:
      name: X-Token-Budget
      in: header
      required: false
      description: Refuse with 409 if the answer would have more tokens
      schema:
        type: integer
    X-Markdown-Chunking:
      name: X-Markdown-Chunking
      in: header
      required: false
      description: Split at headings down to this level; the `s` forms repeat the headings above each chunk
      schema:
        type: string
        default: 'false'
        examples:
        - 'false'
        - 'true'
        - h1
        - h2
        - h3
        - h4
        - h5
        - structured
        - s1
        - s2
        - s3
        - s4
        - s5
    X-With-Links-Summary:
      name: X-With-Links-Summary
      in: header
      required: false
      description: List the links of the whole page; `all` keeps repeats
      schema:
        type: string
        default: 'false'
        examples:
        - 'false'
        - 'true'
        - all
    X-With-Images-Summary:
      name: X-With-Images-Summary
      in: header
      required: false
      description: List the images of the whole page
      schema:
        type: boolean
    X-Base:
      name: X-Base
      in: header
      required: false
      description: Which URL is reported after redirects
      schema:
        type: string
        default: initial
        examples:
        - initial
        - final
    X-Debug:
      name: X-Debug
      in: header
      required: false
      description: Report each block's score, and why it was kept or dropped
      schema:
        type: boolean
    X-Target-Selector:
      name: X-Target-Selector
      in: header
      required: false
      description: Keep only what these CSS selectors match, and wait for them
      schema:
        type: string
    X-Remove-Selector:
      name: X-Remove-Selector
      in: header
      required: false
      description: Remove what these CSS selectors match
      schema:
        type: string
    X-Remove-Overlay:
      name: X-Remove-Overlay
      in: header
      required: false
      description: Remove cookie banners and pop-ups
      schema:
        type: string
        default: 'true'
        examples:
        - 'true'
        - 'false'
    X-With-Iframe:
      name: X-With-Iframe
      in: header
      required: false
      description: Read frames; `quoted` puts them in block quotes
      schema:
        type: string
        default: 'true'
        examples:
        - 'true'
        - 'false'
        - quoted
    X-With-Shadow-Dom:
      name: X-With-Shadow-Dom
      in: header
      required: false
      description: Accepted; shadow roots are always read
      schema:
        type: boolean
    X-Md-Heading-Style:
      name: X-Md-Heading-Style
      in: header
      required: false
      description: How headings are written
      schema:
        type: string
        default: atx
        examples:
        - atx
        - setext
    X-Md-Hr:
      name: X-Md-Hr
      in: header
      required: false
      description: What a horizontal rule is written as; `* * *` by default
      schema:
        type: string
    X-Md-Bullet-List-Marker:
      name: X-Md-Bullet-List-Marker
      in: header
      required: false
      description: The bullet of a list
      schema:
        type: string
        default: '*'
        examples:
        - '*'
        - '-'
        - +
    X-Md-Em-Delimiter:
      name: X-Md-Em-Delimiter
      in: header
      required: false
      description: The mark for emphasis
      schema:
        type: string
        default: _
        examples:
        - _
        - '*'
    X-Md-Strong-Delimiter:
      name: X-Md-Strong-Delimiter
      in: header
      required: false
      description: The mark for strong emphasis
      schema:
        type: string
        default: '**'
        examples:
        - '**'
        - __
    X-Md-Link-Style:
      name: X-Md-Link-Style
      in: header
      required: false
      description: Where link targets go
      schema:
        type: string
        default: inlined
        examples:
        - inlined
        - referenced
        - discarded
    X-Md-Link-Reference-Style:
      name: X-Md-Link-Reference-Style
      in: header
      required: false
      description: The form of referenced links
      schema:
        type: string
        default: full
        examples:
        - full
        - collapsed
        - shortcut
        - discarded
    X-Retain-Links:
      name: X-Retain-Links
      in: header
      required: false
      description: Keep links, only their labels, neither, or number them for gpt-oss
      schema:
        type: string
        default: all
        examples:
        - all
        - text
        - none
        - gpt-oss
    X-Retain-Images:
      name: X-Retain-Images
      in: header
      required: false
      description: Keep images, only their alt text, or neither
      schema:
        type: string
        default: all
        examples:
        - all
        - alt
        - none
    X-Keep-Img-Data-Url:
      name: X-Keep-Img-Data-Url
      in: header
      required: false
      description: Keep `data:` images, which otherwise leave only their alt text
      schema:
        type: boolean
    X-No-Gfm:
      name: X-No-Gfm
      in: header
      required: false
      description: Write tables as running text, or with `table` as HTML
      schema:
        type: string
        default: 'false'
        examples:
        - 'false'
        - 'true'
        - table
    X-Engine:
      name: X-Engine
      in: header
      required: false
      description: '`auto` renders unless that cannot matter; `adaptive` also skips it where like pages showed no need; `direct` (or `curl`) fetches only the page'
      schema:
        type: string
        default: auto
        examples:
        - auto
        - adaptive
        - browser
        - direct
    X-Timeout:
      name: X-Timeout
      in: header
      required: false
      description: The most seconds to take, up to 180; by default 30, of which 15 in the browser
      schema:
        type: integer
    X-Respond-Timing:
      name: X-Respond-Timing
      in: header
      required: false
      description: '`html` skips rendering and `network-idle` waits for every request; the rest wait until the page has finished'
      schema:
        type: string
        default: resource-idle
        examples:
        - resource-idle
        - html
        - visible-content
        - mutation-idle
        - media-idle
        - network-idle
    X-Explore:
      name: X-Explore
      in: header
      required: false
      description: Scroll the page and its panes, and open tabs, folds and "load more"; `false` reads it as it first stands
      schema:
        type: string
        default: 'true'
        examples:
        - 'true'
        - 'false'
    X-Wait-For-Selector:
      name: X-Wait-For-Selector
      in: header
      required: false
      description: Wait until each of these CSS selectors matches
      schema:
        type: string
    X-No-Cache:
      name: X-No-Cache
      in: header
      required: false
      description: Load afresh; the result is still stored
      schema:
        type: boolean
    X-Cache-Tolerance:
      name: X-Cache-Tolerance
      in: header
      required: false
      description: The oldest cached copy that will do, in seconds, whatever the target's Cache-Control says of its age
      schema:
        type: integer
    DNT:
      name: DNT
      in: header
      required: false
      description: Do not store the page
      schema:
        type: boolean
    X-Robots-Txt:
      name: X-Robots-Txt
      in: header
      required: false
      description: Obey robots.txt as the bot of this name, or `*`
      schema:
        type: string
    X-Set-Cookie:
      name: X-Set-Cookie
      in: header
      required: false
      description: Cookies for the target, in Set-Cookie form
      schema:
        type: string
    X-User-Agent:
      name: X-User-Agent
      in: header
      required: false
      description: The user agent; by default a desktop Chrome
      schema:
        type: string
    X-Referer:
      name: X-Referer
      in: header
      required: false
      description: The Referer header
      schema:
        type: string
    X-Locale:
      name: X-Locale
      in: header
      required: false
      description: Accept-Language and the browser's language, such as `de-DE`
      schema:
        type: string
    X-Credentials-Origin:
      name: X-Credentials-Origin
      in: header
      required: false
      description: 'Where several sites are read: the one origin that gets the headers, and the cookies that name no Domain'
      schema:
        type: string
    X-Proxy-Url:
      name: X-Proxy-Url
      in: header
      required: false
      description: An http, https, socks4 or socks5 proxy, whose address the guard judges too
      schema:
        type: string
    X-Allowed-Domains:
      name: X-Allowed-Domains
      in: header
      required: false
      description: Narrow the domains that pages, redirects and frames may be on
      schema:
        type: string
    X-Blocked-Domains:
      name: X-Blocked-Domains
      in: header
      required: false
      description: More domains that no request may go to
      schema:
        type: string
    X-With-Generated-Alt:
      name: X-With-Generated-Alt
      in: header
      required: false
      description: Have the model write alt text for images that have none
      schema:
        type: boolean
    X-Proxy:
      name: X-Proxy
      in: header
      required: false
      description: 'Not available: there is no proxy pool'
      schema:
        type: string
  responses:
    Failure:
      description: |-
        - 400: A parameter is not valid; `path` names it
        - 401: The key is missing or wrong
        - 403: The service's policy refuses the request
        - 404: There is no such tool or session
        - 405: The route does not take this method
        - 408: The request's body came too slowly
        - 409: robots.txt or the token budget forbids it, or the page has changed since the cursor or ref was given
        - 413: The request or the target is too large
        - 421: The id belongs to another replica
        - 422: The target is down, slow, an error page, a bot wall or a file that cannot be read
        - 429: The key is over its rate or concurrency limit (see Retry-After)
        - 451: The address guard or a domain list refuses the target
        - 500: A fault in Lectern
        - 502: The language model's provider failed
        - 503: No capacity now (see Retry-After), or this part is not set up
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
        text/plain:
          schema:
            type: string
        text/event-stream:
          schema:
            type: string
  schemas:
    DataAnswer:
      type: object
      properties:
        code:
          type: integer
          format: uint16
          minimum: 0
          maximum: 65535
        status:
          type: integer
          format: uint32
          minimum: 0
        data:
          $ref: '#/components/schemas/Data'
        meta:
          $ref: '#/components/schemas/Meta'
      required:
      - code
      - status
      - data
      - meta
    Data:
      type: object
      properties:
        title:
          type: string
        description:
          type: string
        url:
          type: string
          description: 'The address that was asked for; with `base: final`, the one that answered.'
        content:
          type:
          - string
          - 'null'
          description: Markdown, beginning with the title.
        html:
          type:
          - string
          - 'null'
        text:
          type:
          - string
          - 'null'
        screenshotUrl:
          type:
          - string
          - 'null'
          description: A PNG as a `data:` URL.
        pageshotUrl:
          type:
          - string
          - 'null'
        chunks:
          type:
          - array
          - 'null'
          items:
            type: string
        author:
          type:
          - string
          - 'null'
        publishedTime:
          type:
          - string
          - 'null'
          description: As the page gives it, else its Last-Modified header.
        numPages:
          type:
          - integer
          - 'null'
          format: uint
          minimum: 0
        warning:
          type:
          - string
          - 'null'
          description: One warning a line.
        images:
          type:
          - object
          - 'null'
          additionalProperties: true
          description: 'From `Image 2,4: alt` to the image''s URL.'
        links:
          anyOf:
          - $ref: '#/components/schemas/Links'
          - type: 'null'
        metadata:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          description: '`lang` and every `<meta>`; for a document, its properties.'
        external:
          type:
          - object
          - 'null'
          additionalProperties:
            type: object
            additionalProperties:
              type: object
              additionalProperties:
                type: string
          description: '`<link>` tags by relation and address.'
        truncated:
          type: boolean
          description: Whether part of the page was left out to meet a bound or a query.
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next part.
        outline:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/OutlineEntry'
          description: Given on request, and with the first part of a page that was cut.
        finalUrl:
          type:
          - string
          - 'null'
        httpStatus:
          type:
          - integer
          - 'null'
          format: uint16
          minimum: 0
          maximum: 65535
        httpStatusText:
          type:
          - string
          - 'null'
        fetchedAt:
          type:
          - string
          - 'null'
        engine:
          anyOf:
          - $ref: '#/components/schemas/Engine'
          - type: 'null'
        verdict:
          $ref: '#/components/schemas/Verdict'
        missing:
          type: array
          items:
            $ref: '#/components/schemas/Missing'
          description: What the page is known to have, and the answer lacks. Any entry makes the verdict `partial`.
        removed:
          $ref: '#/components/schemas/Removed'
        blocks:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Decision'
          description: 'With `debug`: each block of the page.'
        usage:
          $ref: '#/components/schemas/Usage'
      required:
      - title
      - description
      - url
      - truncated
      - verdict
      - missing
      - removed
      - usage
    Links:
      anyOf:
      - type: object
        additionalProperties: true
        description: From label to URL.
      - type: array
        items:
          type: array
          items:
            type: string
          minItems: 2
          maxItems: 2
        description: Pairs of label and URL.
    OutlineEntry:
      type: object
      properties:
        id:
          type: string
          description: Pass it as `section`. It names this version of the page only.
        level:
          type: integer
          format: uint
          minimum: 0
        heading:
          type: string
        tokens:
          type: integer
          format: uint
          minimum: 0
          description: The size of the section with its subsections.
      required:
      - id
      - level
      - heading
      - tokens
    Engine:
      type: string
      enum:
      - browser
      - direct
      - inferred
    Verdict:
      oneOf:
      - type: string
        enum:
        - ok
      - type: string
        const: partial
        description: Some of the page is known to be missing.
      - type: string
        const: login
        description: The page asks for a login or a subscription.
      - type: string
        const: consent
        description: The page asks for consent before it shows anything.
      - type: string
        const: unavailable
        description: The page is a not-found, error or maintenance screen.
      - type: string
        const: empty
        description: The page has no text.
    Missing:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/MissingKind'
        message:
          type: string
      required:
      - kind
      - message
    MissingKind:
      oneOf:
      - type: string
        const: rows
        description: Rows of a table or a list, or lines of an editor.
      - type: string
        const: panes
        description: The content of tabs or folds.
      - type: string
        const: more
        description: What "load more" or further scrolling would bring.
      - type: string
        const: request
        description: What a request that failed or did not finish would have brought.
      - type: string
        const: picture
        description: What is only drawn.
    Removed:
      type: object
      additionalProperties:
        type: integer
        format: uint
        minimum: 0
      description: How many pieces of text were left out, by reason.
    Decision:
      type: object
      properties:
        text:
          type: string
          description: The start of the block's text.
        element:
          type: string
        score:
          type: number
          format: double
          description: The model's estimate that the block is content, from 0 to 1.
        kept:
          type: boolean
        reason:
          type: string
          description: '`score`, or the rule that overrode it.'
      required:
      - text
      - element
      - score
      - kept
      - reason
      description: Why one block was kept or dropped.
    Usage:
      type: object
      properties:
        tokens:
          type: integer
          format: uint
          minimum: 0
          description: 'In `cl100k_base`: of `content`, `text` and `html`, and 765 for a picture.'
      required:
      - tokens
    Meta:
      type: object
      properties:
        usage:
          $ref: '#/components/schemas/Usage'
      required:
      - usage
    LoadedPage:
      type: object
      properties:
        page_content:
          type: string
          description: Empty if the page could not be read.
        metadata:
          $ref: '#/components/schemas/LoadedMetadata'
      required:
      - page_content
      - metadata
    LoadedMetadata:
      type: object
      properties:
        source:
          type: string
        title:
          type: string
        description:
          type: string
        warning:
          type:
          - string
          - 'null'
        error:
          type:
          - string
          - 'null'
      required:
      - source
      - title
      - description
      description: Only strings, since vector stores refuse anything else.
    Array_of_FoundAnswer:
      type: object
      properties:
        code:
          type: integer
          format: uint16
          minimum: 0
          maximum: 65535
        status:
          type: integer
          format: uint32
          minimum: 0
        data:
          type: array
          items:
            $ref: '#/components/schemas/Found'
        meta:
          $ref: '#/components/schemas/Meta'
      required:
      - code
      - status
      - data
      - meta
    Found:
      type: object
      properties:
        title:
          type: string
        description:
          type: string
        url:
          type: string
          description: 'The address that was asked for; with `base: final`, the one that answered.'
        content:
          type:
          - string
          - 'null'
          description: Markdown, beginning with the title.
        html:
          type:
          - string
          - 'null'
        text:
          type:
          - string
          - 'null'
        screenshotUrl:
          type:
          - string
          - 'null'
          description: A PNG as a `data:` URL.
        pageshotUrl:
          type:
          - string
          - 'null'
        chunks:
          type:
          - array
          - 'null'
          items:
            type: string
        author:
          type:
          - string
          - 'null'
        publishedTime:
          type:
          - string
          - 'null'
          description: As the page gives it, else its Last-Modified header.
        numPages:
          type:
          - integer
          - 'null'
          format: uint
          minimum: 0
        warning:
          type:
          - string
          - 'null'
          description: One warning a line.
        images:
          type:
          - object
          - 'null'
          additionalProperties: true
          description: 'From `Image 2,4: alt` to the image''s URL.'
        links:
          anyOf:
          - $ref: '#/components/schemas/Links'
          - type: 'null'
        metadata:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          description: '`lang` and every `<meta>`; for a document, its properties.'
        external:
          type:
          - object
          - 'null'
          additionalProperties:
            type: object
            additionalProperties:
              type: object
              additionalProperties:
                type: string
          description: '`<link>` tags by relation and address.'
        truncated:
          type: boolean
          description: Whether part of the page was left out to meet a bound or a query.
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next part.
        outline:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/OutlineEntry'
          description: Given on request, and with the first part of a page that was cut.
        finalUrl:
          type:
          - string
          - 'null'
        httpStatus:
          type:
          - integer
          - 'null'
          format: uint16
          minimum: 0
          maximum: 65535
        httpStatusText:
          type:
          - string
          - 'null'
        fetchedAt:
          type:
          - string
          - 'null'
        engine:
          anyOf:
          - $ref: '#/components/schemas/Engine'
          - type: 'null'
        verdict:
          $ref: '#/components/schemas/Verdict'
        missing:
          type: array
          items:
            $ref: '#/components/schemas/Missing'
          description: What the page is known to have, and the answer lacks. Any entry makes the verdict `partial`.
        removed:
          $ref: '#/components/schemas/Removed'
        blocks:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Decision'
          description: 'With `debug`: each block of the page.'
        usage:
          $ref: '#/components/schemas/Usage'
        date:
          type:
          - string
          - 'null'
        source:
          type:
          - string
          - 'null'
        imageUrl:
          type:
          - string
          - 'null'
        imageWidth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
        imageHeight:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
        favicon:
          type:
          - string
          - 'null'
          description: A `data:` URL.
      required:
      - title
      - description
      - url
      - truncated
      - verdict
      - missing
      - removed
      - usage
      description: One result. If its page could not be read, `content` is empty and `warning` says why.
    CrawlLine:
      anyOf:
      - type: object
        properties:
          url:
            type: string
          data:
            $ref: '#/components/schemas/Data'
        required:
        - url
        - data
      - type: object
        properties:
          url:
            type: string
          error:
            $ref: '#/components/schemas/Error'
        required:
        - url
        - error
      - type: object
        properties:
          summary:
            $ref: '#/components/schemas/CrawlSummary'
        required:
        - summary
    Error:
      type: object
      properties:
        data:
          type: 'null'
        path:
          type:
          - string
          - 'null'
          description: The parameter at fault.
        code:
          type: integer
          format: uint16
          minimum: 0
          maximum: 65535
          description: The HTTP status.
        name:
          type: string
        status:
          type: integer
          format: uint32
          minimum: 0
        message:
          type: string
          description: Says what to try next.
        readableMessage:
          type: string
        retryAfter:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: 'With a 429: the seconds to wait.'
        retryAfterDate:
          type:
          - string
          - 'null'
      required:
      - data
      - code
      - name
      - status
      - message
      - readableMessage
    CrawlSummary:
      type: object
      properties:
        pages:
          type: integer
          format: uint
          minimum: 0
          description: Pages that were read.
        failed:
          type: integer
          format: uint
          minimum: 0
        skipped:
          $ref: '#/components/schemas/Skipped'
        unvisited:
          type: integer
          format: uint
          minimum: 0
          description: Addresses that were found and not reached.
        complete:
          type: boolean
          description: False if `maxPages`, the bound on sitemaps or a shutdown ended the crawl early.
        seconds:
          type: number
          format: double
      required:
      - pages
      - failed
      - skipped
      - unvisited
      - complete
      - seconds
    Skipped:
      type: object
      properties:
        duplicate:
          type: integer
          format: uint
          minimum: 0
        robots:
          type: integer
          format: uint
          minimum: 0
        endless:
          type: integer
          format: uint
          minimum: 0
          description: In a calendar or another family of addresses with no end.
        outside:
          type: integer
          format: uint
          minimum: 0
          description: Excluded from a list, or redirected out of the crawl.
      required:
      - duplicate
      - robots
      - endless
      - outside
    Webpage:
      type: object
      properties:
        content:
          type: string
        truncated:
          type: boolean
        originalUrl:
          type: string
        finalUrl:
          type:
          - string
          - 'null'
          description: Given if the page was reached by a redirect.
        title:
          type: string
        verdict:
          $ref: '#/components/schemas/Verdict'
        publishedTime:
          type:
          - string
          - 'null'
        warning:
          type:
          - string
          - 'null'
        nextCursor:
          type:
          - string
          - 'null'
        outline:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/OutlineEntry'
        links:
          type: object
          additionalProperties: true
          description: 'From label to URL: the first links that are in no part of the content, such as its menus.'
        images:
          type: object
          additionalProperties: true
      required:
      - content
      - truncated
      - originalUrl
      - title
      - verdict
    StorageState:
      type: object
      additionalProperties: false
      properties:
        cookies:
          type: array
          items:
            $ref: '#/components/schemas/Cookie'
          default: []
        origins:
          type: array
          items:
            $ref: '#/components/schemas/OriginState'
          default: []
      required:
      - cookies
      - origins
      description: A login, in Playwright's form.
    Cookie:
      type: object
      properties:
        name:
          type: string
        value:
          type: string
        url:
          type:
          - string
          - 'null'
        domain:
          type:
          - string
          - 'null'
        path:
          type: string
          default: /
        expires:
          type: number
          format: double
          description: In Unix seconds; -1 lasts for the session.
          default: -1.0
        httpOnly:
          type: boolean
          default: false
        secure:
          type: boolean
          default: false
        sameSite:
          $ref: '#/components/schemas/SameSite'
          default: Lax
      required:
      - name
      - value
      - path
      - expires
      - httpOnly
      - secure
      - sameSite
      description: It needs a `url` or a `domain`.
    SameSite:
      type: string
      enum:
      - Strict
      - Lax
      - None
    OriginState:
      type: object
      properties:
        origin:
          type: string
        localStorage:
          type: array
          items:
            $ref: '#/components/schemas/StoredItem'
          default: []
      required:
      - origin
      - localStorage
    StoredItem:
      type: object
      properties:
        name:
          type: string
        value:
          type: string
      required:
      - name
      - value
    ToolResult:
      type: object
      properties:
        text:
          type: string
          description: What a model reads.
        images:
          type: array
          items:
            $ref: '#/components/schemas/Image'
      required:
      - text
      - images
    Image:
      type: object
      properties:
        mimeType:
          type: string
        data:
          type: string
          description: In base64.
      required:
      - mimeType
      - data
    AgentResult:
      type: object
      properties:
        answer:
          description: Text, or with `schema` the JSON value. A run that a bound ended gives what it had found, or with `schema` null.
        status:
          $ref: '#/components/schemas/AgentStatus'
        sources:
          type: array
          items:
            $ref: '#/components/schemas/Source'
          description: The pages that were read, in order.
        citations:
          type: array
          items:
            $ref: '#/components/schemas/Citation'
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
        files:
          type: object
          additionalProperties:
            type: string
          description: What `write_file` and `clone_page` wrote, by path.
        usage:
          $ref: '#/components/schemas/ModelUsage'
      required:
      - answer
      - status
      - sources
      - citations
      - steps
      - files
      - usage
    AgentStatus:
      type: string
      enum:
      - answered
      - out_of_turns
      - out_of_budget
      - timed_out
    Source:
      type: object
      properties:
        url:
          type: string
        title:
          type: string
        fetchedAt:
          type: string
          description: When the page was loaded, which for a cached one is before the run.
      required:
      - url
      - title
      - fetchedAt
    Citation:
      type: object
      properties:
        number:
          type: integer
          format: uint32
          minimum: 0
          description: As the answer refers to it.
        url:
          type: string
        quote:
          type: string
        verified:
          type: boolean
          description: Whether the quote is in what was read from that URL. It says nothing of whether it supports the claim.
      required:
      - number
      - url
      - quote
      - verified
    Step:
      oneOf:
      - type: object
        properties:
          type:
            type: string
            const: model
          model:
            type: string
          purpose:
            type: string
            description: '`turn`, `repair`, `clone`, `extract` or `caption`.'
          ms:
            type: integer
            format: uint64
            minimum: 0
          inputTokens:
            type: integer
            format: uint
            minimum: 0
          outputTokens:
            type: integer
            format: uint
            minimum: 0
          totalTokens:
            type: integer
            format: uint
            minimum: 0
          error:
            type:
            - string
            - 'null'
          input:
            description: With `--llm-trace`.
          output: true
        required:
        - type
        - model
        - purpose
        - ms
        - inputTokens
        - outputTokens
        - totalTokens
      - type: object
        properties:
          type:
            type: string
            const: tool
          name:
            type: string
          arguments: true
          ms:
            type: integer
            format: uint64
            minimum: 0
          result:
            type: string
            description: The start of what the model was told.
          error:
            type:
            - string
            - 'null'
        required:
        - type
        - name
        - arguments
        - ms
        - result
    ModelUsage:
      type: object
      properties:
        inputTokens:
          type: integer
          format: uint
          minimum: 0
        outputTokens:
          type: integer
          format: uint
          minimum: 0
        totalTokens:
          type: integer
          format: uint
          minimum: 0
      required:
      - inputTokens
      - outputTokens
      - totalTokens
    ReadOptions:
      type: object
      properties:
        respondWith:
          type: string
          default: content
          examples:
          - content
          - markdown
          - outline
          - html
          - text
          - screenshot
          - pageshot
          description: The main content, the whole page as Markdown, the headings, HTML, visible text or a PNG. JSON can combine them
        maxChars:
          type: integer
          description: Cut at a block boundary within this many characters
        maxTokens:
          type: integer
          description: Cut at a block boundary within this many tokens
        cursor:
          type: string
          description: Continue where a cut ended
        section:
          type: string
          description: One section, by its id in the outline or its heading
        query:
          type: string
          description: The passages that best match these words, within the bound or 2,000 tokens
        tokenBudget:
          type: integer
          description: Refuse with 409 if the answer would have more tokens
        markdownChunking:
          type: string
          default: 'false'
          examples:
          - 'false'
          - 'true'
          - h1
          - h2
          - h3
          - h4
          - h5
          - structured
          - s1
          - s2
          - s3
          - s4
          - s5
          description: Split at headings down to this level; the `s` forms repeat the headings above each chunk
        withLinksSummary:
          type: string
          default: 'false'
          examples:
          - 'false'
          - 'true'
          - all
          description: List the links of the whole page; `all` keeps repeats
        withImagesSummary:
          type: boolean
          description: List the images of the whole page
        base:
          type: string
          default: initial
          examples:
          - initial
          - final
          description: Which URL is reported after redirects
        debug:
          type: boolean
          description: Report each block's score, and why it was kept or dropped
        targetSelector:
          type:
          - string
          - array
          items:
            type: string
          description: Keep only what these CSS selectors match, and wait for them
        removeSelector:
          type:
          - string
          - array
          items:
            type: string
          description: Remove what these CSS selectors match
        removeOverlay:
          type: string
          default: 'true'
          examples:
          - 'true'
          - 'false'
          description: Remove cookie banners and pop-ups
        withIframe:
          type: string
          default: 'true'
          examples:
          - 'true'
          - 'false'
          - quoted
          description: Read frames; `quoted` puts them in block quotes
        withShadowDom:
          type: boolean
          description: Accepted; shadow roots are always read
        markdown:
          type: object
          properties:
            headingStyle:
              type: string
              default: atx
              examples:
              - atx
              - setext
              description: How headings are written
            hr:
              type: string
              description: What a horizontal rule is written as; `* * *` by default
            bulletListMarker:
              type: string
              default: '*'
              examples:
              - '*'
              - '-'
              - +
              description: The bullet of a list
            emDelimiter:
              type: string
              default: _
              examples:
              - _
              - '*'
              description: The mark for emphasis
            strongDelimiter:
              type: string
              default: '**'
              examples:
              - '**'
              - __
              description: The mark for strong emphasis
            linkStyle:
              type: string
              default: inlined
              examples:
              - inlined
              - referenced
              - discarded
              description: Where link targets go
            linkReferenceStyle:
              type: string
              default: full
              examples:
              - full
              - collapsed
              - shortcut
              - discarded
              description: The form of referenced links
        retainLinks:
          type: string
          default: all
          examples:
          - all
          - text
          - none
          - gpt-oss
          description: Keep links, only their labels, neither, or number them for gpt-oss
        retainImages:
          type: string
          default: all
          examples:
          - all
          - alt
          - none
          description: Keep images, only their alt text, or neither
        keepImgDataUrl:
          type: boolean
          description: Keep `data:` images, which otherwise leave only their alt text
        noGfm:
          type: string
          default: 'false'
          examples:
          - 'false'
          - 'true'
          - table
          description: Write tables as running text, or with `table` as HTML
        engine:
          type: string
          default: auto
          examples:
          - auto
          - adaptive
          - browser
          - direct
          description: '`auto` renders unless that cannot matter; `adaptive` also skips it where like pages showed no need; `direct` (or `curl`) fetches only the page'
        timeout:
          type: integer
          description: The most seconds to take, up to 180; by default 30, of which 15 in the browser
        respondTiming:
          type: string
          default: resource-idle
          examples:
          - resource-idle
          - html
          - visible-content
          - mutation-idle
          - media-idle
          - network-idle
          description: '`html` skips rendering and `network-idle` waits for every request; the rest wait until the page has finished'
        explore:
          type: string
          default: 'true'
          examples:
          - 'true'
          - 'false'
          description: Scroll the page and its panes, and open tabs, folds and "load more"; `false` reads it as it first stands
        waitForSelector:
          type:
          - string
          - array
          items:
            type: string
          description: Wait until each of these CSS selectors matches
        noCache:
          type: boolean
          description: Load afresh; the result is still stored
        cacheTolerance:
          type: integer
          description: The oldest cached copy that will do, in seconds, whatever the target's Cache-Control says of its age
        doNotTrack:
          type: boolean
          description: Do not store the page
        robotsTxt:
          type: string
          description: Obey robots.txt as the bot of this name, or `*`
        setCookies:
          type:
          - string
          - array
          items:
            type: string
          description: Cookies for the target, in Set-Cookie form
        userAgent:
          type: string
          description: The user agent; by default a desktop Chrome
        referer:
          type: string
          description: The Referer header
        locale:
          type: string
          description: Accept-Language and the browser's language, such as `de-DE`
        customHeader:
          type: object
          description: More headers, sent only to the target's origin
        credentialsOrigin:
          type: string
          description: 'Where several sites are read: the one origin that gets the headers, and the cookies that name no Domain'
        viewport:
          type: object
          description: '`{width, height, deviceScaleFactor, isMobile, isLandscape, hasTouch}`; 1280 by 1280 by default'
        proxyUrl:
          type: string
          description: An http, https, socks4 or socks5 proxy, whose address the guard judges too
        allowedDomains:
          type:
          - string
          - array
          items:
            type: string
          description: Narrow the domains that pages, redirects and frames may be on
        blockedDomains:
          type:
          - string
          - array
          items:
            type: string
          description: More domains that no request may go to
        injectPageScript:
          type:
          - string
          - array
          items:
            type: string
          description: JavaScript to run in the page once it has loaded; needs `--allow-evaluate`
        injectFrameScript:
          type:
          - string
          - array
          items:
            type: string
          description: JavaScript to run in every frame; needs `--allow-evaluate`
        withGeneratedAlt:
          type: boolean
          description: Have the model write alt text for images that have none
        instruction:
          type: string
          description: Answer with the model's reply to this, about the page
        jsonSchema:
          type: object
          description: Answer with JSON of this schema, which the model takes from the page
        proxy:
          type: string
          description: 'Not available: there is no proxy pool'
