# yaml-language-server: $schema=./node_modules/razz-arena/razz.schema.json
# Needs LLM_URL and LLM_KEY in the environment, and your model's name below.
# Each decision is one request, which may cost money.
seed: 42 # the same seed deals the same cards
hands: 200 # up to about 1,000 requests; four times as many halve the error bars
dealsPerMatch: 1 # the model remembers nothing, and short matches give an interval soonest
onFault: fold # a decision with no readable reply in three is a fold, and is counted
timeout: 5m # for one decision, with all its tries; past it, the run stops and can be resumed
rules: { preset: classic }
bots:
  - name: mine
    path: ./bot.ts
    repeatable: false # it is asked once for each decision, and its hands are stored
    concurrency: 8 # requests in flight
    params:
      model: your-model # its name at the endpoint
      request: {} # more fields for each request, such as temperature
  - builtin:tight
