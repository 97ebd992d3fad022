use_default_settings: true

server:
  # Its only client is Lectern, which the limiter would take for a bot.
  limiter: false

search:
  formats: [html, json]
