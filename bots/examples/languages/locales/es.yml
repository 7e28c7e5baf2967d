# The bot's texts in Spanish. Write each one in the quotes after its colon,
# and copy each ${...} as it is. An empty one is used as the author wrote it.

# ==== order ====
"Order a cake": "Pedir una tarta"
"Order a cake to collect.": "Encargar una tarta para recoger."
"I want to buy a cake": "Quiero comprar una tarta"
"I need a birthday cake": "Necesito una tarta de cumpleaños"
"Lemon": "Limón"
"Strawberry": "Fresa"
"Chocolate": "Chocolate"
"Which flavour would you like?": "¿De qué sabor la quieres?"
"What name shall I put on the order?": "¿A qué nombre pongo el pedido?"
"Order one ${flavour} cake for ${name}?": "¿Pido una tarta de ${flavour} para ${name}?"
"Your order is number ${place_order.number}. Is it a gift?": "Tu pedido es el número ${place_order.number}. ¿Es un regalo?"
"It is a gift": "Es un regalo"
"It is for me": "Es para mí"
"We will wrap it.": "La envolveremos."
"Enjoy it!": "¡Que la disfrutes!"

# ==== questions ====
"Opening hours and allergies.": "Horario y alergias."
"When are you open?": "¿Cuándo abren?"
"We are open every day from 8 to 6.": "Abrimos todos los días de 8 a 18."
"Do your cakes contain nuts?": "¿Las tartas llevan frutos secos?"
"Only the chocolate cake has nuts.": "Solo la de chocolate lleva frutos secos."

# ==== main ====
"Welcome to the bakery!": "¡Te damos la bienvenida a la pastelería!"
