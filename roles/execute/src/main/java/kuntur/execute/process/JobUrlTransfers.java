package kuntur.execute.process;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.execute.url.UrlTransferRequest;
import kuntur.os.Directory;
import kuntur.os.OsException;
import kuntur.pool.LenientUrls;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.ForwardingSink;
import kuntur.pool.filetransfer.TreeSender;

/** The inputs and outputs of one job that do not pass through its queue. */
final class JobUrlTransfers {
  private final Sandbox sandbox;
  private final Supplier<UrlTransferExecutor> siteExecutorSupplier;

  /** The uploads that are not repeated when the queue requests the outputs again. */
  private final Set<UrlTransferRequest> completedUploads = new HashSet<>();

  JobUrlTransfers(Sandbox sandbox, Supplier<UrlTransferExecutor> siteExecutorSupplier) {
    this.sandbox = sandbox;
    this.siteExecutorSupplier = siteExecutorSupplier;
  }

  /** Call it once the other inputs, which include the job's own plugins, have arrived. */
  void downloadInputs(FileTransferSpec transferSpec) throws IOException {
    if (transferSpec.getPlugins().isEmpty() && transferSpec.getUrlInputs().isEmpty()) {
      return;
    }
    Map<String, UrlTransferRequest> requestsByName = new LinkedHashMap<>();
    try (Directory directory = sandbox.open()) {
      for (String plugin : transferSpec.getPlugins().values()) {
        Sandbox.makeExecutable(directory, FileTransferSpec.getBaseName(plugin));
      }
      for (String url : new LinkedHashSet<>(transferSpec.getUrlInputs())) {
        String name = transferSpec.getTransferName(url);
        if (!FileTransferSpec.isConfined(name)) {
          throw new OsException(
              LenientUrls.redact(url), OsException.EINVAL, "a URL must end in a file's name");
        }
        Sandbox.requireUnreserved(name);
        if (requestsByName.put(name, new UrlTransferRequest(url, sandbox.resolve(name))) != null
            || directory.findEntryStatus(name).isPresent()) {
          throw new OsException(
              LenientUrls.redact(url),
              OsException.EEXIST,
              "another input is named " + name + " too");
        }
      }
    }
    transferFiles(transferSpec, List.copyOf(requestsByName.values()), false);
  }

  /**
   * Uploads the files whose destination is a URL, and returns the failure, if any.
   *
   * @param namesByPath the transfer name of each output, by its path in the sandbox
   */
  Optional<OsException> tryUpload(
      Directory directory, FileTransferSpec transferSpec, Map<String, String> namesByPath) {
    try {
      Map<String, UrlTransferRequest> requestsByUrl = new LinkedHashMap<>();
      for (Map.Entry<String, String> output : namesByPath.entrySet()) {
        FileSink collector =
            createRequestCollector(transferSpec, output.getKey(), output.getValue(), requestsByUrl);
        new TreeSender(collector, Sandbox.RESERVED_FILES::contains)
            .send(directory, output.getKey(), output.getValue());
      }
      List<UrlTransferRequest> requests =
          requestsByUrl.values().stream()
              .filter(request -> !completedUploads.contains(request))
              .toList();
      transferFiles(transferSpec, requests, true);
      completedUploads.addAll(requests);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(OsException.of("a URL", e));
    }
  }

  private FileSink createRequestCollector(
      FileTransferSpec transferSpec,
      String topPath,
      String topName,
      Map<String, UrlTransferRequest> requestsByUrl) {
    return new FileSink() {
      @Override
      public void acceptDirectory(String name) {}

      @Override
      public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
          throws OsException {
        String url = transferSpec.getDestination(name);
        if (FileTransferSpec.isUrl(url)) {
          Path file = sandbox.resolve(topPath + "/" + name.substring(topName.length())).normalize();
          UrlTransferRequest other = requestsByUrl.put(url, new UrlTransferRequest(url, file));
          if (other != null && !other.file().equals(file)) {
            throw new OsException(
                LenientUrls.redact(url),
                OsException.EEXIST,
                name + " and another output both go there");
          }
        }
      }

      @Override
      public void reportMissingFile(String name, int errno, String cause) throws OsException {
        // A file that is absent is reported to the queue, along with the other outputs.
        if (errno != OsException.ENOENT) {
          throw new OsException("a URL", errno, cause);
        }
      }
    };
  }

  /** Returns a sink that forwards only the files whose destination is not a URL. */
  static FileSink excludeUrlOutputs(FileTransferSpec transferSpec, FileSink delegate) {
    return new ForwardingSink(delegate) {
      @Override
      public void acceptDirectory(String name) throws IOException {
        if (!FileTransferSpec.isUrl(transferSpec.getDestination(name))) {
          super.acceptDirectory(name);
        }
      }

      @Override
      public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
          throws IOException {
        if (!FileTransferSpec.isUrl(transferSpec.getDestination(name))) {
          super.acceptFile(name, mode, size, content);
        }
      }
    };
  }

  private void transferFiles(
      FileTransferSpec transferSpec, List<UrlTransferRequest> requests, boolean isUpload)
      throws IOException {
    if (!requests.isEmpty()) {
      UrlTransferExecutor siteExecutor = siteExecutorSupplier.get();
      Map<String, Path> plugins = new HashMap<>(siteExecutor.plugins());
      transferSpec
          .getPlugins()
          .forEach((scheme, file) ->
              plugins.put(
                  scheme.toLowerCase(Locale.ROOT),
                  sandbox.resolve(FileTransferSpec.getBaseName(file))));
      new UrlTransferExecutor(plugins, siteExecutor.subprocessRunner())
          .transferFiles(requests, isUpload);
    }
  }
}
