#!/usr/bin/env bash
# A site as a folder of Markdown, and then as one JSON line for each section, ready to embed.
#
#   retrieval.sh https://example.com/docs/ docs > sections.jsonl
set -euo pipefail
site=$1 folder=$2

# A second run continues where the first one stopped.
lectern crawl "$site" --out "$folder" >&2

find "$folder" -name '*.md' -print0 | sort -z | while IFS= read -r -d '' file; do
    # The front matter names the page, and is no section of it.
    sed '1,/^---$/d' "$file" | lectern read - --markdown-chunking=structured --json |
        jq --compact-output --arg file "$file" '.chunks[] | {file: $file, text: .}'
done
