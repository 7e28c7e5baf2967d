export function price_of(item: string) {
  return `The ${item} costs ${item.length * 5}`;
}

export function buy(item: string) {
  return `Bought the ${item}`;
}
