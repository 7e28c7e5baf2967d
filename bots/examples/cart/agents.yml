main:
  type: flow agent
  steps:
    - call: greet
      args: { name: Ada }
    - bot: ${greet.message} The code for ${greet.name} is ${greet.code}. What would you like?
    - label: shopping
    - user
    - call: add_item
      args: { item: '${_user_input}' }
    - bot: 'Your cart holds ${add_item.count}: ${add_item.contents}.'
    - next: shopping
