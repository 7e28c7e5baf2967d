const ADDRESSES = { Ann: '1 Elm Street', Bo: '7 Harbour Road' };

/**
 * Looks a friend up in the address book.
 * @readonly
 */
export function find_address(friend: 'Ann' | 'Bo'): string {
  return ADDRESSES[friend];
}

/**
 * Prints a postcard and posts it.
 * @once
 */
export function send_postcard(address: string, text: string): { number: number } {
  console.log(`To ${address}: ${text}`);
  return { number: 1 };
}
