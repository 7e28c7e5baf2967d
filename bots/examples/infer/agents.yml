main:
  type: flow agent
  description: Send a postcard for the user.
  steps:
    - bot: Who gets a postcard, and what is the news?
    - user
    - call: find_address
      infer: true
    - call: send_postcard
      infer: Write two warm lines with the user's news.
      confirm: Send it?
    - bot: Card ${send_postcard.number} is on its way to ${send_postcard.address}.
