/** Something that happened, for the `event` topic. */
export interface RigEvent {
  /** A stable snake_case name that subscribers match on, such as `connection` or `depth_correction`. */
  type: string;
  /** Epoch ms by the rig's clock, or null where the input has no times. */
  time: number | null;
  /** Hole depth in m, where known. */
  depth: number | null;
  /** One sentence for a person. */
  message: string;
  /** Figures particular to the type, with snake_case names that end in their unit. */
  detail?: Record<string, string | number | boolean | null>;
}

/** Raises an event at the rig's present time and depth. */
export type Report = (type: string, message: string, detail: RigEvent['detail']) => void;
