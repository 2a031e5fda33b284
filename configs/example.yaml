# Every key of wxadvisor's configuration. Values shown are the defaults, except
# where a comment says "example". The file is read from --config, else from
# WXADVISOR_CONFIG, else from ./config.yaml.
#
# A variable overrides any key: WXADVISOR_ and the key's path in capitals, with
# two underscores between levels and a number for a list's item.
#   WXADVISOR_WECHAT__APP_SECRET=…   WXADVISOR_API_KEYS__0__KEY=…
#   WXADVISOR_STRATEGY__WATCHLIST=510300,159915
# An unknown key or a bad value is refused by name. The file may be 1 MiB.
#
# A key marked (secret) can be read from a file instead: add _file to its name.
#   app_secret_file: /run/secrets/app_secret   WXADVISOR_DATABASE_FILE=/run/secrets/database

listen: 127.0.0.1:8080
public_url: http://127.0.0.1:8080   # example. How WeChat and followers reach `listen`.
trusted_proxies: [127.0.0.0/8, "::1"] # whose X-Forwarded-For is believed; see docs/deploy.md
data_dir: ./data                    # the SQLite database and its locks
database: ""                        # (secret) empty: SQLite. Or postgres://user:password@host/db, or mysql://…
redis: ""                           # (secret) empty: embedded. Or redis://:password@host:6379/0
replay_at: ""                       # RFC 3339. Starts the business clock there; only with a simulator.
templates_dir: ""                   # its files replace those of the same path under templates/
link_lifetime: 168h                 # how long a private page's link works

log:
  level: info                       # debug, info, warn or error
  format: text                      # or json

firm:                               # shown on every private page
  name: ""
  licence: ""                       # the firm's advisory licence number
  adviser: ""
  adviser_id: ""                    # the adviser's registration number
  phone: ""                         # for service and complaints
#  contacts: [firm_service]         # other numbers, WeChat ids and groups that a caller's message may give
#  signatures: {dify: 研究部}        # how a login or an API key is named to followers

api_keys:                           # example. A key has 16 characters or more.
  - name: dify
    key: replace-with-a-long-random-string   # (secret)
    scopes: [read, push, clients]   # read: market data, filings. push: sending. clients: followers' data,
                                    # reports. control: the stop switch, reviews, withdrawals.
                                    # audit: the audit log, inspection exports.
    staff: ""                       # the login of the person whose key it is. Their role then limits it too,
                                    # and only such a key can approve, edit or reject.

wechat:                             # see docs/wechat.md
  app_id: wx0123456789abcdef        # example, as are the next three
  app_secret: replace-me            # (secret)
  token: replaceMeToo               # (secret) 3 to 32 letters and digits
  aes_key: abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG   # (secret)
  token_service:                    # the firm's own source of access tokens; web sign-in still needs app_secret
    url: ""                         # (secret) fetched with GET; user:password@ is sent as basic authentication
    api_key: ""                     # (secret) sent as a bearer token
    header: ""                      # such as X-Api-Key: sends api_key there instead
  mode: safe                        # plain, compatible or safe
  passive_replies: true             # answer in the callback's response when the answer is ready; never in plain mode
  relay_url: ""                     # a backend of your own, which gets the callbacks that are not handled here
  customer_service_desk: false      # hand complaints and requests for a person to WeChat's own desk
  account_id: ""                    # gh_…; if set, callbacks for another account are refused
  api_base: https://api.weixin.qq.com
  timeout: 5s                       # for each API request; 15s at most
  send_rate: 10                     # template messages a second, over all replicas; 0 is unthrottled
  daily_quota: 100000               # template messages a day
  quota_reserve_percent: 2          # the part of the quota that pushes leave to taps and corrections
  templates:
    strategy:                       # example. Fields can use .Title, .Summary, .Time, .Codes and .Firm.
      id: TEMPLATE_ID
      fields: {thing1: "{{.Title}}", thing2: "{{.Summary}}", time3: "{{.Time}}"}
  menu:                             # a button has a key, a url or a sub_button list
    - {name: 收盘复盘, key: STRATEGY_CLOSING}
    - {name: 盘中策略, key: STRATEGY_INTRADAY}
    - name: 我的
      sub_button:
        - {name: 我的持仓, key: MY_PORTFOLIO}
        - {name: 订阅推送, key: SUBSCRIBE}
        - {name: 退订推送, key: UNSUBSCRIBE}

robots:                             # example. The first also gets the alerts.
  - name: ops
    kind: wecom                     # wecom, dingtalk or feishu
    url: https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=KEY   # (secret)
    secret: ""                      # (secret) DingTalk's or Feishu's signing secret

push:                               # see docs/pushes.md
  quiet_hours: 22:00-08:00          # in Shanghai; a broadcast waits until they end. "" for none.
  lifetime: 30m                     # how long intraday advice stays fit to send, and the least any push gets
  follow_cache: 1h                  # how long a follow status is trusted without asking WeChat
  catch_up: 30m                     # how late a schedule may still fire after an outage
  contradictions: refuse            # or flag: a caller's direction that differs from the slot's view

schedules:                          # on trading days, in Shanghai time
#  - name: closing
#    at: "15:40"
#    request_type: closing          # closing, intraday, position_change or morning
#    audience: subscribers          # or an audience's name; or leave it out and set msg_type: robot
#    msg_type: template
#    robot: ""
#    include_position: true
#    target_codes: []               # empty: the watchlist

unreached_summary:                  # the past seven days' counts, to a robot
  weekday: ""                       # such as monday; empty: never
  at: "09:00"
  robot: ""                         # empty: the first

llm:                                # any OpenAI-compatible endpoint; see docs/strategy.md
  base_url: ""                      # such as http://127.0.0.1:11434/v1
  api_key: ""                       # (secret)
  model: ""                         # such as deepseek-flash
  timeout: 1m                       # for one answer, retries included
  max_tokens: 2048                  # for the answer; a model that must reason is given more
  extra_body:                       # wins over each request's own fields, such as {thinking: {type: enabled}}

dify:                               # the workflow of the dify engine; see docs/dify.md
  base_url: ""                      # such as https://api.dify.ai/v1
  api_key: ""                       # (secret) the workflow app's key
  timeout: 2m

model_calls:                        # to the model and to Dify; see docs/strategy.md
  at_once: 8                        # in one process; pushes and briefs get half
  daily: 20000                      # for the installation; followers together get half
  follower_daily: 200               # that one follower may cause in a day
  follower_burst: 20                # and in ten minutes

mcp:                                # see docs/mcp.md
  allowed_hosts:                    # names besides public_url's and localhost, such as host.docker.internal
  remote:                           # another MCP server, to supply strategies' data
    url: ""                         # Streamable HTTP, or SSE if it ends in /sse
    api_key: ""                     # (secret)
    timeout: 3s
    tools: [get_etf_quote, get_daily_bars, get_finance_news]   # may add get_positions, analyze_portfolio

market:                             # see docs/market.md
  sources: [tencent, sina, eastmoney] # tried in order: tencent, sina, eastmoney, csv; or simulated alone
  csv_dir: ""                       # sh510300.csv …, and optionally actions.csv and names.csv
  news_sources:                     # eastmoney, rss
  rss_feeds:                        # (secret) RSS or Atom URLs, for the rss news source
  hosts:                            # empty: the feed's usual host
    tencent_quotes: ""
    tencent_bars: ""
    tencent_search: ""
    tencent_lists: ""               # empty: tencent_quotes, if that is set
    sina_quotes: ""
    sina_nav: ""
    sina_lists: ""                  # empty: sina_quotes, if that is set
    eastmoney_quotes: ""
    eastmoney_bars: ""
    eastmoney_nav: ""               # also funds' announcements
    eastmoney_news: ""
    eastmoney_announcements: ""
    szse_calendar: ""               # with a loopback wechat.api_base, only a host named here is asked
  calendar:                         # additions to it; it keeps itself current from the exchange
    closed:                         # further weekdays without trading, such as 2028-01-03
    through: ""                     # the last day for which `closed` is complete

strategy:
  engine: ""                        # llm, dify or rules; empty: llm if a model is set, else rules
  watchlist: ["510300", "510500"]   # what every strategy covers; 50 at most
  prompt_budget: 3000               # characters in one prompt
  personal_summary: false           # the model writes a follower's summary from their anonymous weights

compliance:                         # see docs/control.md and docs/clients.md
  review: false                     # views and callers' text wait for an adviser's approval
  require_client: false             # advice needs a bound client with a live agreement and a risk grade

alerts:                             # intraday moves in what opted-in followers hold or watch
  enabled: false
  move_percent: 3                   # from the previous close; each further multiple alerts again
  cooldown: 30m                     # between two alerts to one person
  daily_cap: 3                      # alerts a day to one person

backcheck:                          # see docs/backcheck.md
  add_percent: 1                    # `add` is wrong after a fall of more than this
  reduce_percent: 1                 # `reduce` is wrong after a rise of more than this
  hold_percent: 2                   # `hold` is wrong after a larger move either way

filings:                            # see docs/research.md
  embeddings:                       # optional: any OpenAI-compatible endpoint adds semantic search
    base_url: ""                    # such as http://127.0.0.1:11434/v1
    api_key: ""                     # (secret)
    model: ""                       # such as nomic-embed-text
  aliases:                          # further names by company, such as {APPLE: [苹果电脑]}

brief:                              # the budget of one investment brief
  max_steps: 12                     # turns of the research model
  max_tokens: 60000
  max_rounds: 2                     # reviews by the critic
