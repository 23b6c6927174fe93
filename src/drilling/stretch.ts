/** New hole between two depth readings. */
export interface Stretch {
  from: number;
  to: number;
  /** Null where its time is not known. */
  paceSPerM: number | null;
  /** What is at stake if it was wrong to count its time, or wrong not to, as a length of hole. */
  doubtfulM: number;
  /** The pace before it, if the bit may have left bottom during it unseen. */
  paceBeforeSPerM: number | null;
  /** How far out rounding may have put its ends. */
  errorM: number;
  /** It ended at a coarse reading that had moved there unseen, at a moment that is not known. */
  endedUnseen: boolean;
  /** When the bit reached `to`, in epoch ms. */
  endTime: number;
  hasRpm: boolean;
  slide: boolean;
}
