# yaml-language-server: $schema=../../../schemas/test.schema.json

offline: true

tests:
  - name: takes an order in English
    turns:
      - user: I want to buy a lemon cake
        contains: What name shall I put on the order?
      - user: María de la Cruz
        says: Order one Lemon cake for María de la Cruz?
      - user: 'yes'
        calls: { place_order: { flavour: Lemon, name: María de la Cruz } }
      - click: It is for me
        contains: Enjoy it!

  - name: takes the same order in Spanish, when the host says so
    language: es
    turns:
      - says: ¡Te damos la bienvenida a la pastelería!
      - click: Pedir una tarta
        buttons: [Limón, Fresa, Chocolate]
      - click: Fresa
      - user: Ana
        says: ¿Pido una tarta de Fresa para Ana?
      - user: sí
        calls: { place_order: { flavour: Strawberry, name: Ana } }
      - click: Es un regalo
        contains: La envolveremos.

  - name: follows a user who changes language
    turns:
      - says: Welcome to the bakery!
      - user: Quiero comprar una tarta de limón
        says: ¿A qué nombre pongo el pedido?
        args: { flavour: Lemon }
      - user: When are you open?
        says: [We are open every day from 8 to 6., What name shall I put on the order?]
