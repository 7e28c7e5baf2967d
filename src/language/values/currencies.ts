const DOLLARS = 'USD CAD AUD NZD HKD SGD TWD JMD TTD BSD BBD BZD FJD NAD XCD';
const PESOS = 'MXN ARS CLP COP PHP UYU DOP';

/** Names that several currencies share. The keys of a pack's `currencies`. */
export const CURRENCIES = {
  dollar: DOLLARS,
  peso: PESOS,
  franc: 'CHF XOF XAF',
  crown: 'SEK NOK DKK CZK ISK',
  rupee: 'INR PKR LKR NPR',
  pound: 'GBP EGP',
  dinar: 'KWD BHD JOD IQD DZD TND RSD LYD',
  riyal: 'SAR QAR OMR IRR YER',
  shilling: 'KES TZS UGX',
};

/** The signs that every language writes. */
export const SIGNS: Record<string, string> = {
  [`${DOLLARS} ${PESOS} BRL`]: '$',
  [CURRENCIES.pound]: '£',
  [CURRENCIES.crown]: 'kr',
  [CURRENCIES.rupee]: 'rs|rs.|₨',
  'JPY CNY': '¥',
  USD: 'us$|$us',
  CAD: 'c$|ca$|$ca',
  AUD: 'au$',
  NZD: 'nz$',
  HKD: 'hk$',
  MXN: 'mx$',
  BRL: 'r$',
  EUR: '€',
  INR: '₹',
  JPY: '円',
  CNY: '元|块|rmb',
  KRW: '₩',
  RUB: '₽',
  TRY: '₺',
  ILS: '₪',
  NGN: '₦',
  PHP: '₱',
  THB: '฿',
  UAH: '₴',
  VND: '₫',
  PLN: 'zł',
  XBT: '₿|btc|bitcoin|bitcoins',
  ETH: 'eth|ethereum',
  USDT: 'usdt',
  USDC: 'usdc',
};

const OTHERS =
  'EUR JPY CNY BRL PLN HUF RON ZAR KRW RUB TRY ILS NGN THB UAH VND AED MYR IDR PEN MAD';
const CODES = [...Object.values(CURRENCIES), OTHERS].flatMap((codes) => codes.split(' '));
/** Codes that are also words, or that name other things. */
const WORDS = ['TRY', 'RUB', 'COP', 'PEN', 'MAD', 'RON', 'PHP'];
let allCodes: string[] | undefined;

/** Whether it is a code of ISO 4217, in capitals. */
export function isCurrencyCode(text: string): boolean {
  return (
    /^[A-Z]{3}$/.test(text) && (allCodes ??= Intl.supportedValuesOf('currency')).includes(text)
  );
}

/** The codes of the common currencies, and their names in a language: "dólares canadienses". */
export function currencyNamesIn(language: string): Record<string, string> {
  const namesOf = (currency: string): string => {
    const format = new Intl.NumberFormat(language, {
      style: 'currency',
      currency,
      currencyDisplay: 'name',
      minimumFractionDigits: 0,
    });
    const parts = [1, 2].flatMap((count) => format.formatToParts(count));
    return parts.flatMap(({ type, value }) => (type === 'currency' ? value : [])).join('|');
  };
  return Object.fromEntries(
    CODES.map((code) => [code, WORDS.includes(code) ? namesOf(code) : `${code}|${namesOf(code)}`]),
  );
}
