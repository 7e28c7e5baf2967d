import { dialogueActs } from './en/dialogue-acts.ts';

export const {
  isClearYes,
  isClearNo,
  isCancelling,
  isStalling,
  isSmallTalk,
  isNegated,
  isHedged,
  isQuestion,
  isCorrecting,
  isSurelyCorrecting,
  isWithdrawing,
  isForbidding,
  isReplacing,
  isDeniedAt,
} = dialogueActs;
