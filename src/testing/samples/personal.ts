import type { RedactKind } from '../../program/trust.ts';

/** Values that are published for tests, and belong to no one. */
export const PERSONAL_SAMPLES: Record<RedactKind, string[]> = {
  card: ['4111111111111111', '5555555555554444', '4012888888881881', '5105105105105100'],
  iban: ['GB82WEST12345698765432', 'DE89370400440532013000', 'NL91ABNA0417164300'],
  email: ['kim@example.net', 'robin@example.net', 'sasha@example.net'],
  phone: ['+12025550147', '+12025550168', '+12025550189'],
};
