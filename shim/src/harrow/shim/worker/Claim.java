package harrow.shim.worker;

/** Who asks for a worker, and how much they have had. WorkerPool shares its workers by this. */
public final class Claim {
  /** For a call that takes a free worker or none, and keeps it until it is done. */
  public static final Claim NOW_OR_NEVER = new Claim(null, 0, false);

  /** Even a page that must give way first gets so long, or nothing would ever be finished. */
  private static final long LEAST_TURN_MS = 20;
  /** Equals take turns of this length. */
  private static final long FULL_TURN_MS = 500;
  /** A statement that has run so many times as long as another gives way to it. */
  private static final int LONGER = 4;

  final String user;
  /** How long the earlier pages of its statement took. */
  final long spentMs;
  /** Whether it is a page, which can end at any row. A method or a walk cannot. */
  final boolean yields;

  public Claim(String user, long spentMs, boolean yields) {
    this.user = user;
    this.spentMs = Math.max(0, Math.min(spentMs, Integer.MAX_VALUE));
    this.yields = yields;
  }

  /**
   * How long a call must have run before this one may have its worker, or Long.MAX_VALUE for never.
   * `lead` is how many more workers that call's user has than this one's.
   */
  long turnOf(Claim running, long ranMs, int lead) {
    if (lead <= 0 && !user.equals(running.user)) {
      return Long.MAX_VALUE;
    }
    boolean shorter = running.spentMs + ranMs >= LONGER * spentMs;
    return lead > 1 || shorter ? LEAST_TURN_MS : FULL_TURN_MS;
  }
}
