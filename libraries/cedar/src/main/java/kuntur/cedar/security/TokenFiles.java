package kuntur.cedar.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import kuntur.classad.Bytes;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** A user's tokens: one on each line of each file in the token directory. */
public record TokenFiles(Config config, Map<String, String> env) {
  /** A token and where it was found. */
  public record StoredToken(IdToken token, Path file) {}

  public Path getDirectory() {
    if (config.getString("SEC_TOKEN_DIRECTORY").isPresent()) {
      return config.getPath("SEC_TOKEN_DIRECTORY");
    }
    return UnixAccount.canImpersonate()
        ? config.getPath("SEC_TOKEN_SYSTEM_DIRECTORY")
        : Path.of(
            env.getOrDefault("HOME", UnixAccount.PROCESS_ACCOUNT.home()), ".condor", "tokens.d");
  }

  /**
   * Reads the tokens in {@code directory}. Each malformed line is reported to {@code errorHandler},
   * without its text.
   */
  public static List<StoredToken> readTokens(Path directory, Consumer<String> errorHandler)
      throws IOException {
    List<StoredToken> tokens = new ArrayList<>();
    for (Path file :
        Files.isDirectory(directory) ? DirectoryTrees.listEntries(directory) : List.<Path>of()) {
      List<String> lines =
          Files.isRegularFile(file) ? Files.readAllLines(file, ISO_8859_1) : List.of();
      for (int i = 0; i < lines.size(); i++) {
        String line = Bytes.stripByteOrderMark(Bytes.fromOctets(lines.get(i))).strip();
        try {
          if (!line.isEmpty() && !line.startsWith("#")) {
            tokens.add(new StoredToken(IdToken.parse(line), file));
          }
        } catch (Refusal e) {
          errorHandler.accept(file + ":" + (i + 1) + ": " + e.getMessage());
        }
      }
    }
    return tokens;
  }

  /**
   * Returns an unexpired token that a server with {@code issuer} and {@code keyNames} could accept.
   */
  Optional<IdToken> findToken(String issuer, List<String> keyNames) throws IOException {
    return readTokens(getDirectory(), _ -> {}).stream()
        .map(StoredToken::token)
        .filter(token -> token.getIssuer().equals(issuer) && !token.hasExpired(Instant.now()))
        .filter(token -> keyNames.isEmpty() || keyNames.contains(token.getKeyName()))
        .findFirst();
  }

  /** Stores {@code token} in the file {@code name}, replacing any existing file. */
  public Path saveToken(String name, String token) throws IOException {
    if (name.contains("/") || name.isBlank() || name.startsWith(".")) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "\"" + name + "\" cannot name a token; use a plain file name");
    }
    DirectoryTrees.createPrivate(getDirectory());
    DirectoryTrees.replaceFile(getDirectory().resolve(name), (token + "\n").getBytes(UTF_8), 0600);
    return getDirectory().resolve(name);
  }
}
