package kuntur.pool.filetransfer;

import java.io.IOException;
import kuntur.os.Directory;

/** Sends the files that a job needs at its start. URLs are left for the machine to fetch. */
public final class InputFileSender {
  private InputFileSender() {}

  public static void sendInputs(FileTransferSpec transferSpec, FileSink sink) throws IOException {
    TreeSender sender = new TreeSender(sink);
    if (transferSpec.transfersExecutable()) {
      sendEntry(
          transferSpec,
          transferSpec.getExecutable(),
          FileTransferSpec.getBaseName(transferSpec.getExecutable()),
          sender);
    }
    if (transferSpec.transfersStream(FileTransferSpec.STDIN)) {
      String input = transferSpec.getStreamPath(FileTransferSpec.STDIN).orElseThrow();
      sendEntry(transferSpec, input, FileTransferSpec.getBaseName(input), sender);
    }
    for (String plugin : transferSpec.getPlugins().values()) {
      sendEntry(transferSpec, plugin, FileTransferSpec.getBaseName(plugin), sender);
    }
    for (String file : transferSpec.findUnlistedClassFile().stream().toList()) {
      if (Directory.CURRENT.findStatus(transferSpec.resolvePath(file)).isPresent()) {
        sendEntry(transferSpec, file, file, sender);
      }
    }
    for (String input : transferSpec.getInputs()) {
      sendEntry(transferSpec, input, transferSpec.getTransferName(input), sender);
    }
  }

  /** Returns whether the queue has no input to send, so that the machine need not request any. */
  public static boolean hasNoInputs(FileTransferSpec transferSpec) {
    return !transferSpec.isSpooled()
        && !transferSpec.transfersExecutable()
        && !transferSpec.transfersStream(FileTransferSpec.STDIN)
        && transferSpec.getPlugins().isEmpty()
        && transferSpec.findUnlistedClassFile().isEmpty()
        && transferSpec.getInputs().isEmpty();
  }

  private static void sendEntry(
      FileTransferSpec transferSpec, String entry, String name, TreeSender sender)
      throws IOException {
    if (!FileTransferSpec.isUrl(entry)) {
      sender.send(Directory.CURRENT, transferSpec.resolvePath(entry), name);
    }
  }
}
