# yaml-language-server: $schema=../../schemas/bot.schema.json

# A real bank's site says who the customer is, and this agent would tell a guest to sign in there.
sign_in:
  type: flow agent
  steps:
    - call: new_demo_customer
    - set: { session.customer_id: new_demo_customer.result }

check_pin:
  type: flow agent
  args:
    - pin: { type: string, pattern: '^\d{4}$', description: A PIN of four digits, sensitive: true }
  steps:
    - label: start
    - ask: pin
      text: First, what is your PIN? In this demo it is 2468.
    - call: is_right_pin
    - if: is_right_pin.result
      then:
        - set: { session.pin_checked: true }
      else:
        - bot: That PIN is not right.
        - next: start
          tries: 2
