# Tests the bot against a mock. It never asks a real model, so it needs no key and costs nothing there.
name: razz

on: [push, pull_request]

permissions:
  contents: read

jobs:
  bot:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm install
      - run: npm test
