package kuntur.server;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.rolling.RollingFileAppender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** The Logback appender for the process's log file, which it rotates by size. */
final class RotatingLogFile extends RollingFileAppender<ILoggingEvent> {
  private RotatingLogFile() {}

  /** Makes {@code file} the only destination of the log. A {@code maxBytes} of 0 never rotates. */
  static void install(Path file, long maxBytes) throws IOException {
    UserOwnedDirectories.createTraversable(requireNonNull(file.getParent()));
    // Logback would not report that it cannot open the file.
    Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);

    Logger root = getRootLogger();
    LogRotationPolicy policy = new LogRotationPolicy(file, maxBytes);
    policy.start();
    RotatingLogFile appender = new RotatingLogFile();
    appender.setContext(root.getLoggerContext());
    appender.setRollingPolicy(policy);
    appender.setEncoder(new LogEncoder());
    appender.start();
    // gRPC and the PostgreSQL driver use java.util.logging.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    root.detachAndStopAllAppenders();
    root.addAppender(appender);
  }

  /** Also passes each later entry to {@code consumer}, without its final newline. */
  static void copyTo(Consumer<String> consumer) {
    Logger root = getRootLogger();
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            consumer.accept(LogEncoder.formatEntry(event).stripTrailing());
          }
        };
    appender.setContext(root.getLoggerContext());
    appender.start();
    root.addAppender(appender);
  }

  /** The calling thread may have a user's effective ids, which cannot rotate or reopen the file. */
  @Override
  protected void subAppend(ILoggingEvent event) {
    UnixAccount.PROCESS_ACCOUNT.run(() -> super.subAppend(event));
  }

  private static Logger getRootLogger() {
    return (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  }
}
