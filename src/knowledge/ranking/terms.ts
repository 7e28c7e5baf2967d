import { DEFAULT_LANGUAGE } from '../../language/packs.ts';

export const { searchTermsOf } = DEFAULT_LANGUAGE;
