package kuntur.cli.chirp;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import kuntur.classad.Bytes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.filetransfer.ChirpProtocol;
import kuntur.pool.filetransfer.FileContent;

/** {@code condor_chirp}: sends one chirp request from inside a job. */
public final class ChirpCommand implements CliCommand {
  private static final String USAGE =
      """
      condor_chirp COMMAND ARGUMENT...
        get_job_attr NAME                 print an attribute of this job
        set_job_attr NAME VALUE           set one; a string needs its quotes
        set_job_attr_delayed NAME VALUE   set one whose name begins with Chirp
        get_job_attr_delayed NAME         print one that was set that way
        ulog TEXT                         add a line to the job's event log
        fetch REMOTE LOCAL                copy a file from the submit side; - is standard output
        put [-mode MODE] [-perm OCTAL] LOCAL REMOTE
                                          copy a file there; a MODE with a appends; - is standard input
        remove REMOTE                     delete a file there\
      """;
  private static final int CHUNK_BYTES = 1 << 20;

  private InputStream in = InputStream.nullInputStream();
  private OutputStream out = OutputStream.nullOutputStream();
  private String mode = "cwt";
  private int permissions = 0666;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
            USAGE,
            "All but the delayed commands and get_job_attr need want_io_proxy = true in the submit file.");
    if (arguments.isEmpty() || arguments.getFirst().startsWith("-")) {
      parser.parse(arguments);
      throw parser.createUsageError("name a command");
    }
    String command = arguments.getFirst();
    List<String> commandArguments = arguments.subList(1, arguments.size());
    if (command.equals("put")) {
      commandArguments =
          parser
              .valueOption("mode", "MODE", "", text -> mode = text)
              .valueOption("perm", "OCTAL", "", this::setPermissions)
              .parse(commandArguments);
    }
    try (Socket _ = connect(context)) {
      switch (command + "/" + commandArguments.size()) {
        case "get_job_attr/1", "get_job_attr_delayed/1" ->
            context.println(
                Bytes.decode(in.readNBytes((int) sendRequest(command, commandArguments))));
        case "set_job_attr/2", "set_job_attr_delayed/2", "ulog/1" ->
            sendRequest(command, commandArguments);
        case "remove/1" -> sendRequest("unlink", commandArguments);
        case "fetch/2" ->
            fetchFile(context, commandArguments.getFirst(), commandArguments.getLast());
        case "put/2" -> putFile(context, commandArguments.getFirst(), commandArguments.getLast());
        default ->
            throw parser.createUsageError(
                "\""
                    + command
                    + "\" with "
                    + commandArguments.size()
                    + " arguments is not a command");
      }
    }
    return 0;
  }

  private void setPermissions(String octal) {
    if (!octal.matches("[0-7]{1,4}")) {
      throw new CommandException("-perm needs an octal number such as 644, not \"" + octal + "\"");
    }
    permissions = Integer.parseInt(octal, 8);
  }

  private Socket connect(CommandContext context) throws IOException {
    Path file =
        context.resolvePath(context.env().getOrDefault("_CONDOR_CHIRP_CONFIG", ".chirp.config"));
    List<String> config =
        Files.exists(file) ? DelimitedLists.split(Files.readString(file)) : List.of();
    if (config.size() != 3 || !config.get(1).matches("\\d{1,5}")) {
      throw new CommandException(
          "this works only inside a running job, where _CONDOR_CHIRP_CONFIG names the chirp server's address file");
    }
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.setTcpNoDelay(true);
    socket.connect(new InetSocketAddress(config.getFirst(), Integer.parseInt(config.get(1))));
    in = new BufferedInputStream(socket.getInputStream());
    out = socket.getOutputStream();
    sendRequest("cookie", List.of(config.getLast()));
    return socket;
  }

  private void fetchFile(CommandContext context, String remoteName, String localName)
      throws IOException {
    long size = sendRequest("getfile", List.of(remoteName));
    try (OutputStream file =
        localName.equals("-") ? null : Files.newOutputStream(context.resolvePath(localName))) {
      FileContent.copy(
          size, Channels.newChannel(in), Channels.newChannel(file == null ? context.out() : file));
    }
  }

  private void putFile(CommandContext context, String localName, String remoteName)
      throws IOException {
    if (!localName.equals("-") && !mode.contains("a") && !mode.contains("x")) {
      try (FileChannel file = FileChannel.open(context.resolvePath(localName))) {
        long size = file.size();
        sendRequest(
            "putfile", List.of(remoteName, Integer.toString(permissions), Long.toString(size)));
        FileContent.copy(size, file, Channels.newChannel(out));
        readResult("putfile " + remoteName);
      }
      return;
    }
    try (InputStream source =
        localName.equals("-")
            ? context.in()
            : Files.newInputStream(context.resolvePath(localName))) {
      String descriptor =
          Long.toString(
              sendRequest("open", List.of(remoteName, "w" + mode, Integer.toString(permissions))));
      ChirpProtocol.readLine(in);
      for (byte[] chunk = source.readNBytes(CHUNK_BYTES);
          chunk.length > 0;
          chunk = source.readNBytes(CHUNK_BYTES)) {
        out.write(
            ChirpProtocol.encodeLine(List.of("write", descriptor, Integer.toString(chunk.length))));
        out.write(chunk);
        readResult("write " + remoteName);
      }
      sendRequest("close", List.of(descriptor));
    }
  }

  private long sendRequest(String command, List<String> commandArguments) throws IOException {
    out.write(
        ChirpProtocol.encodeLine(
            Stream.concat(Stream.of(command), commandArguments.stream()).toList()));
    return readResult(
        command.equals("cookie") ? command : command + " " + commandArguments.getFirst());
  }

  private long readResult(String request) throws IOException {
    List<String> responseFields = ChirpProtocol.readLine(in);
    long result =
        responseFields.isEmpty()
            ? ChirpProtocol.TRY_AGAIN
            : Long.parseLong(responseFields.getFirst());
    if (result >= 0) {
      return result;
    }
    String cause =
        switch ((int) result) {
          case ChirpProtocol.NOT_AUTHENTICATED -> "the job is no longer running";
          case ChirpProtocol.NOT_AUTHORIZED ->
              request.contains("_delayed")
                  ? "only names that begin with Chirp may be set this way"
                  : "not allowed. The job needs want_io_proxy = true, and can access only what its owner can";
          case ChirpProtocol.DOES_NOT_EXIST -> "no such file or directory";
          case ChirpProtocol.TOO_BIG -> "the job has set too many attributes";
          case ChirpProtocol.NO_SPACE -> "the disk is full";
          case ChirpProtocol.INVALID_REQUEST ->
              "invalid request. A value must be an expression, so a string needs its quotes";
          case ChirpProtocol.IS_DIRECTORY -> "it is a directory";
          case ChirpProtocol.TRY_AGAIN -> "the queue cannot be reached; try again";
          default -> "it failed with code " + result;
        };
    throw new CommandException(request + ": " + cause);
  }
}
