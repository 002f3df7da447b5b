package harrow.shim.read;

import java.io.IOException;

/** Something that keeps blocks from giving the exact answer. */
public final class BlocksUnusable extends IOException {
  private static final long serialVersionUID = 1;

  public BlocksUnusable(String reason) {
    super(reason);
  }
}
