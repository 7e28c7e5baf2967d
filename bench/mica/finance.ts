import { movesOf, type Script } from './script.ts';

const transfer = movesOf('transfer_money');

export const transferMoney: Script = {
  bot: 'transfer_money',
  tools: 'tools.py',
  databases: {
    'user_info.db': `CREATE TABLE user_info (user_name TEXT, account_balance REAL);
      INSERT INTO user_info VALUES ('user', 500);`,
  },
  exchanges: [
    {
      moves: [transfer.say('Hello! I can help you transfer money. Who is it for?')],
      facts: ['Who is it for?'],
    },
    {
      user: 'My sister Ann.',
      moves: [transfer.say('How much would you like to send to Ann?', { recipient: 'Ann' })],
      facts: ['How much'],
    },
    {
      user: '900 dollars.',
      moves: [
        transfer.call('validate_account_funds', { amount_of_money: 900 }),
        transfer.say("Your balance doesn't cover $900. How much would you like to send instead?"),
      ],
      facts: ["doesn't cover $900"],
    },
    {
      user: 'Make it 200.',
      moves: [
        transfer.call('validate_account_funds', { amount_of_money: 200 }),
        transfer.say('Your balance covers that. Shall I send $200 to Ann?', {
          amount_of_money: 200,
        }),
      ],
      facts: ['$200 to Ann'],
    },
    {
      user: 'Yes, go ahead.',
      moves: [
        transfer.call('submit_transaction', { amount_of_money: 200, recipient: 'Ann' }),
        transfer.finish('Done. I have sent $200 to Ann.'),
      ],
      facts: ['sent $200'],
    },
  ],
};

const balance = movesOf('check_balance');
const payees = movesOf('list_payees');
const removal = movesOf('remove_payee');
const username = 'Mary Brown';

export const retailBanking: Script = {
  bot: 'retail_banking',
  tools: 'tools.py',
  exchanges: [
    { facts: [] },
    { user: 'Hi, what can you help me with?', to: 'what_can_you_do', facts: ['Banking assistant'] },
    {
      user: 'How much money do I have?',
      to: 'check_balance',
      moves: [
        balance.call('action_ask_account', { username }),
        balance.say('You have a current, a savings and a business account. Which do you mean?'),
      ],
      facts: ['savings'],
    },
    {
      user: 'The savings one.',
      moves: [
        balance.call('action_check_balance', { username, account: '45678901' }),
        balance.finish('Your savings account holds $7,134.56.', { account: '45678901' }),
      ],
      facts: ['7,134.56'],
    },
    {
      user: 'Do you charge fees for international transfers?',
      to: 'kb',
      answer: {
        text: 'Yes, an international transfer may carry a fee. You will see it before you confirm.',
        evidence: 'fees may apply',
      },
      facts: ['may carry a fee'],
    },
    {
      user: 'I want to delete one of my payees.',
      to: 'remove_payee',
      moves: [removal.say('Certainly. Which payee shall I remove?')],
      facts: ['Which payee'],
    },
    {
      user: 'Hold on, show me who is on my list.',
      to: 'list_payees',
      moves: [
        payees.call('action_list_payees', { username }),
        payees.finish('Your payees are Richard, Susan and Electric Company.'),
      ],
      facts: ['Richard, Susan'],
    },
    {
      user: 'Remove Richard.',
      to: 'remove_payee',
      moves: [
        removal.call('action_remove_payee', { username, payee_name: 'Richard' }),
        removal.finish('Richard is no longer one of your payees.', { payee_name: 'Richard' }),
      ],
      facts: ['Richard is no longer'],
    },
  ],
};

const claims = movesOf('claim_agent');
const claim = {
  'claim number': '731204',
  'User ID': '5521',
  'what caused damage': 'hail',
  'date of incident': '03/14/2025',
  'time of incident': '4pm',
  'location of incident': '8 Elm Street',
};

export const insurance: Script = {
  bot: 'insurance_bot',
  entry: 'insurance.yaml',
  tools: 'tools.py',
  exchanges: [
    { facts: ['insurance questions'] },
    {
      user: 'Which coverage pays for hail damage?',
      to: 'kb',
      answer: {
        text: 'Comprehensive coverage pays for hail damage, less your deductible.',
        evidence: 'hail',
      },
      facts: ['Comprehensive'],
    },
    {
      user: 'Then I want to file a claim. Hail dented my roof.',
      to: 'claim_agent',
      moves: [
        claims.say("I'm sorry to hear that. Your claim number is 731204. What is your user ID?", {
          'claim number': '731204',
          'what caused damage': 'hail',
        }),
      ],
      facts: ['731204'],
    },
    {
      user: "It's 5521.",
      moves: [claims.say('Thank you. On what date did it happen?', { 'User ID': '5521' })],
      facts: ['what date'],
    },
    {
      user: 'On 14 March 2025, at about 4pm.',
      moves: [
        claims.say('And where was the car at the time?', {
          'date of incident': '03/14/2025',
          'time of incident': '4pm',
        }),
      ],
      facts: ['where'],
    },
    {
      user: 'Outside 8 Elm Street.',
      // The tool speaks and prints nothing, so MICA saves the call that Troupe finishes with.
      moves: [claims.call('insert_new_claim', { new_entry: claim }), claims.finish('')],
      facts: ['inserted successfully'],
    },
  ],
};
