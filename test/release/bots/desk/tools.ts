export function send_money(amount: number, recipient: string) {
  return `${amount} to ${recipient}`;
}

export function reserve(count: number) {
  return { code: `R${count}` };
}

export function count_words(message: string, state = { words: 0 }) {
  const words = state.words + message.split(' ').length;
  return { reply: `${words} words so far.`, state: { words }, done: message === 'enough' };
}

/** @tools */
export class Basket {
  items: string[] = [];

  add_item(item: string) {
    this.items.push(item);
    return this.items.join(' and ');
  }
}
