name: Bot

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # A runner can't reach a "file:" path. If package.json has one for troupe, first run
      #   npm install "troupe@git+https://HOST/OWNER/troupe.git#COMMIT"
      # and commit package.json and package-lock.json.
      - run: npm ci
      - run: npm run check -- --format github
      - run: npm test -- --format github
