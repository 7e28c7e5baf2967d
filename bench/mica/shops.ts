import { movesOf, type Script } from './script.ts';

const adviser = movesOf('book_recommendation');

export const bookstore: Script = {
  bot: 'bookstore',
  tools: 'tools.py',
  pages:
    'Shipping. Standard delivery takes four working days, and is free for orders over $30. Express delivery costs $8 and arrives the next day.',
  exchanges: [
    { facts: ['bookstore assistant'] },
    {
      user: 'How long does delivery take?',
      to: 'store_policy_kb',
      answer: {
        text: 'Standard delivery takes four working days. Express arrives the next day, for $8.',
        evidence: 'four working days',
      },
      facts: ['four working days'],
    },
    {
      user: 'Can you suggest something to read?',
      to: 'book_recommendation',
      moves: [adviser.say('Gladly. Is there a genre that you prefer, or a book that you loved?')],
      facts: ['genre'],
    },
    {
      user: 'I loved The Last Enchanter.',
      moves: [
        adviser.call('query_book_genre', { book_name: 'The Last Enchanter' }),
        adviser.call('find_bestsellers', { genre: 'Fantasy' }),
        adviser.say(
          "Then try our fantasy bestseller, The Dragon's Pact, in which a mage and a dragon join forces. Would you like to order it?",
        ),
      ],
      facts: ["The Dragon's Pact"],
    },
    {
      user: "Yes, I'll take it.",
      moves: [
        adviser.finish("It's in your basket. Tell me when you want to check out.", {
          book_wanted: ["The Dragon's Pact"],
        }),
      ],
      facts: ['basket'],
    },
    { user: "Let's check out.", to: 'order', facts: ["The Dragon's Pact", 'anything else'] },
    { user: "That's everything for today.", means: 'No', facts: ['all set'] },
  ],
};

const order = movesOf('order');
const shipment = movesOf('shipment');

export const shoppingAssistant: Script = {
  bot: 'shopping_assistant',
  tools: 'tools.py',
  exchanges: [
    { facts: [] },
    { user: 'Hello, I want to do some shopping.', to: 'shopping_flow', facts: ['assistant'] },
    {
      user: 'I need a new rain jacket.',
      means: "I'd like to buy something",
      moves: [order.say('One rain jacket. Which size and colour would you like?')],
      facts: ['size'],
    },
    {
      user: 'Medium, in green.',
      moves: [order.say('So that is one green rain jacket in medium. Is that right?')],
      facts: ['green rain jacket'],
    },
    {
      user: "That's right.",
      moves: [
        order.finish('The jacket is in your order.', { items: 'green rain jacket, medium' }),
        shipment.say('Where shall we send it?'),
      ],
      facts: ['Where shall we send it?'],
    },
    {
      user: 'To 14 Mill Lane, Leeds.',
      moves: [
        shipment.say('Thank you. How can the courier reach you?', {
          address: '14 Mill Lane, Leeds',
        }),
      ],
      facts: ['courier'],
    },
    {
      user: 'On 0113 496 0123.',
      moves: [
        shipment.finish('It will come to 14 Mill Lane by standard post.', {
          contact: '0113 496 0123',
        }),
      ],
      facts: ['14 Mill Lane'],
    },
  ],
};

const returns = movesOf('return');
const complaints = movesOf('customer_complain');

export const customerService: Script = {
  bot: 'customer_service',
  tools: 'tool.py',
  databases: {
    'your_database.db': `CREATE TABLE orders (order_id TEXT, order_date TEXT);
      INSERT INTO orders VALUES ('A1042', date('now', '-5 days'));`,
  },
  exchanges: [
    { facts: ['what can I do'] },
    {
      user: 'I want to send back a kettle.',
      to: 'return',
      moves: [returns.say('I can help with that. What is the order number?', { item: 'kettle' })],
      facts: ['order number'],
    },
    {
      user: "It's A1042.",
      moves: [
        returns.call('check_order_available', { order_id: 'A1042' }),
        returns.say('That order is within 30 days, so it can go back. Why are you returning it?', {
          order_id: 'A1042',
        }),
      ],
      facts: ['30 days'],
    },
    {
      user: 'Before that, I have a complaint: the toaster that I bought in May burns everything.',
      to: 'customer_complain',
      moves: [
        complaints.finish(
          "I'm sorry about the toaster. I have recorded that it burns your bread, and we will work to improve it.",
          { item: 'toaster', reason: 'burns everything' },
        ),
      ],
      facts: ['toaster'],
    },
    {
      user: "Thanks. I'm returning the kettle because it leaks.",
      to: 'return',
      moves: [
        returns.say('Would you like store credit, or a refund to your original payment?', {
          return_reason: 'leaks',
        }),
      ],
      facts: ['store credit'],
    },
    {
      user: 'Back to my card, please.',
      moves: [
        returns.finish('The return of order A1042 is arranged. The refund will go to your card.', {
          refund_method: 'original payment',
        }),
      ],
      facts: ['A1042', 'your card'],
    },
  ],
};
