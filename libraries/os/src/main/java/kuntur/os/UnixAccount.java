package kuntur.os;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Unix account that a thread can impersonate.
 *
 * <p>Linux keeps credentials per thread, so a pool that root started changes only the calling
 * thread's effective ids. Its real and saved ids stay root's, which prevents the account from
 * signalling it. A pool that another user started never impersonates.
 */
public record UnixAccount(String name, int uid, int gid, List<Integer> groups, String home) {
  /** An action that returns a value. */
  public interface ThrowingSupplier<T, E extends Exception> {
    T get() throws E;
  }

  /** An action that returns no value. */
  public interface ThrowingRunnable<E extends Exception> {
    void run() throws E;
  }

  /** The account that started this process. */
  public static final UnixAccount PROCESS_ACCOUNT = ThreadCredentials.readProcessAccount();

  private static final int NOBODY_ID = 65_534;

  /** Unset in a new thread, which inherits the ids of the thread that started it. */
  private static final ThreadLocal<@Nullable UnixAccount> CURRENT = new ThreadLocal<>();

  private static volatile boolean hasEverImpersonated;

  public static boolean canImpersonate() {
    return PROCESS_ACCOUNT.uid == 0;
  }

  /** Returns the account that this thread impersonates. */
  public static UnixAccount getCurrent() {
    return requireNonNullElse(CURRENT.get(), PROCESS_ACCOUNT);
  }

  /** Looks an account up. That may block on a directory server. */
  public static Optional<UnixAccount> findByName(String name) {
    return name.equals(PROCESS_ACCOUNT.name)
        ? Optional.of(PROCESS_ACCOUNT)
        : PasswdCache.findAccount(name);
  }

  /**
   * Returns the account whose permissions apply to the files of {@code user}: nobody, if the user
   * is unknown.
   */
  public static UnixAccount resolveForFileAccess(String user) {
    return canImpersonate()
        ? findByName(user).orElseGet(() -> ofIds(NOBODY_ID, NOBODY_ID))
        : PROCESS_ACCOUNT;
  }

  /** Returns an account that has only a uid and a gid, and no passwd entry. */
  public static UnixAccount ofIds(int uid, int gid) {
    return new UnixAccount(Integer.toString(uid), uid, gid, List.of(gid), "");
  }

  /** Returns whether a user or a group has the number {@code id}. */
  public static boolean isIdAssigned(int id) {
    return PasswdCache.isIdAssigned(id);
  }

  public boolean isProcessAccount() {
    return uid == PROCESS_ACCOUNT.uid;
  }

  /**
   * Runs {@code action} with this account's permissions. Processes that it spawns run as this
   * account.
   */
  public <T, E extends Exception> T call(ThrowingSupplier<T, E> action) throws E {
    // A virtual thread moves between carrier threads, so it always runs as the process's account.
    if (isProcessAccount() && (!hasEverImpersonated || Thread.currentThread().isVirtual())) {
      return action.get();
    }
    UnixAccount previous = getCurrent();
    try {
      impersonate();
      return action.get();
    } finally {
      previous.impersonate();
    }
  }

  public <E extends Exception> void run(ThrowingRunnable<E> task) throws E {
    boolean _ =
        call(() -> {
          task.run();
          return true;
        });
  }

  private void impersonate() {
    if (Thread.currentThread().isVirtual()) {
      throw new IllegalStateException("a virtual thread has no credentials of its own");
    } else if (equals(CURRENT.get())) {
      return;
    } else if (!hasEverImpersonated) {
      openAllJars();
      hasEverImpersonated = true;
    }
    CURRENT.remove();
    ThreadCredentials.setEffectiveIds(this);
    CURRENT.set(this);
  }

  /** Jars are opened lazily, and an impersonating thread may lack the permission to open them. */
  private static void openAllJars() {
    long _ = ClassLoader.getSystemClassLoader().resources("META-INF/MANIFEST.MF").count();
  }
}
