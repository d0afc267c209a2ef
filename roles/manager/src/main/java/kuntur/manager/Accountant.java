package kuntur.manager;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.match.fairshare.AccountingGroupNode;
import kuntur.match.fairshare.GroupQuotas;
import kuntur.match.fairshare.SubmitterEntitlement;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Tracks each submitter's usage and priority. The real priority converges to the weight of the
 * slots in use, closing half the difference in each half-life. The effective priority is the real
 * priority times a factor.
 */
public final class Accountant {
  private static final String RECORD_TYPE = "submitter";
  private static final double BEST_PRIORITY = 0.5;
  private static final double NICE_FACTOR = 1e10;
  private static final Duration SAVE_DELAY = Duration.ofSeconds(60);

  /** The values of an account that an administrator can set. */
  public enum AccountSetting {
    FACTOR,
    PRIORITY,
    ACCUMULATED_USAGE,
    /** 0 removes the floor. The same holds for the ceiling. */
    FLOOR,
    CEILING
  }

  private static final class Account {
    double priority = BEST_PRIORITY;
    double factor;
    double floor;
    double ceiling;
    double weightInUse;
    long slotsInUse;
    double weightedUsage;
    double usage;
    long beginTime;
    long lastUsageTime;
    long updatedMillis;
    @Nullable SubmitterEntitlement cachedEntitlement;
  }

  private final EventLoop loop;
  private final ManagerStore store;
  private final Supplier<ManagerSettings> settings;
  private final Runnable changeListener;
  private final Map<String, Account> accounts = new HashMap<>();
  private final Set<String> dirtySubmitters = new TreeSet<>();
  private final CoalescingTimer saveTimer;

  Accountant(
      EventLoop loop,
      ManagerStore store,
      Supplier<ManagerSettings> settings,
      Runnable changeListener) {
    this.loop = loop;
    this.store = store;
    this.settings = settings;
    this.changeListener = changeListener;
    saveTimer = new CoalescingTimer(loop, this::saveInBackground);
    store
        .getInitialRecords(RECORD_TYPE)
        .forEach((name, stored) -> accounts.put(name, fromRecord(stored)));
  }

  SubmitterEntitlement getEntitlement(String submitter) {
    Account account = Objects.requireNonNullElseGet(accounts.get(submitter), Account::new);
    // Cached for a second, since every negotiation cycle calls this and there may be thousands per
    // second.
    if (account.cachedEntitlement == null || loop.millis() - account.updatedMillis >= 1000) {
      advanceToNow(account);
      double ceiling = account.ceiling > 0 ? account.ceiling : Double.POSITIVE_INFINITY;
      account.cachedEntitlement =
          new SubmitterEntitlement(
              account.priority * getPriorityFactor(submitter, account.factor),
              account.floor,
              ceiling);
    }
    return account.cachedEntitlement;
  }

  /** Records that a slot was claimed ({@code slotDelta} is 1) or released (-1). */
  void recordUsageChange(String submitter, double weight, int slotDelta) {
    Account account = getAccountForUpdate(submitter);
    account.slotsInUse += slotDelta;
    account.weightInUse = account.slotsInUse == 0 ? 0 : account.weightInUse + slotDelta * weight;
    account.beginTime = account.beginTime == 0 ? loop.getEpochSeconds() : account.beginTime;
    account.lastUsageTime = loop.getEpochSeconds();
    saveTimer.scheduleWithin(SAVE_DELAY);
  }

  /** Completes when the value is on disk. */
  public CompletableFuture<Void> setValue(String submitter, AccountSetting setting, double value) {
    if (!Double.isFinite(value) || value < (setting == AccountSetting.FACTOR ? 1 : 0)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          value + " is out of range: a factor is at least 1, and the other values at least 0");
    }
    Account account = getAccountForUpdate(submitter);
    switch (setting) {
      case FACTOR -> account.factor = value;
      case FLOOR -> account.floor = value;
      case CEILING -> account.ceiling = value;
      case PRIORITY -> account.priority = Math.max(BEST_PRIORITY, value);
      case ACCUMULATED_USAGE -> {
        account.usage = value;
        account.weightedUsage = value;
        account.beginTime = loop.getEpochSeconds();
      }
    }
    changeListener.run();
    return saveAccounts();
  }

  /**
   * Deletes a submitter's usage history and priority factor. The slots that it currently uses are
   * still charged.
   */
  public CompletableFuture<Void> deleteAccount(String submitter) {
    Account old = accounts.remove(submitter);
    if (old == null) {
      throw new Refusal(
          ErrorCode.NOT_FOUND,
          "there is no record of " + submitter + "; condor_userprio -allusers lists them");
    } else if (old.slotsInUse > 0) {
      Account replacement = getAccountForUpdate(submitter);
      replacement.slotsInUse = old.slotsInUse;
      replacement.weightInUse = old.weightInUse;
    }
    dirtySubmitters.add(submitter);
    changeListener.run();
    return saveAccounts();
  }

  public List<String> getSubmitters() {
    return accounts.keySet().stream().sorted().toList();
  }

  List<ClassAd> createAccountingAds(Collection<AccountingGroupNode> groups) {
    List<ClassAd> ads = new ArrayList<>();
    new TreeMap<>(accounts)
        .forEach((name, account) -> {
          ClassAd.Builder ad =
              toRecord(account).toBuilder()
                  .set(CommonAttributes.MY_TYPE, "Accounting")
                  .set(CommonAttributes.NAME, name);
          ad.set(SubmitterAttributes.PRIORITY, getEntitlement(name).priority())
              .set(SubmitterAttributes.PRIORITY_FACTOR, getPriorityFactor(name, account.factor));
          ad.set(SubmitterAttributes.RESOURCES_USED, account.slotsInUse)
              .set(SubmitterAttributes.WEIGHTED_RESOURCES_USED, account.weightInUse);
          ads.add(
              ad.set(SubmitterAttributes.IS_ACCOUNTING_GROUP, false)
                  .set(JobAttributes.ACCOUNTING_GROUP, settings.get().getGroupName(name))
                  .build());
        });
    if (groups.size() > 1) {
      ads.addAll(0, groups.stream().map(group -> createGroupAd(group, ads)).toList());
    }
    return ads;
  }

  private ClassAd createGroupAd(AccountingGroupNode group, List<ClassAd> submitters) {
    ClassAd.Builder ad =
        ClassAd.builder()
            .set(CommonAttributes.MY_TYPE, "Accounting")
            .set(CommonAttributes.NAME, group.getName())
            .set(JobAttributes.ACCOUNTING_GROUP, group.getName());
    List<ClassAd> members =
        submitters.stream()
            .filter(member ->
                member.getString(JobAttributes.ACCOUNTING_GROUP, "").equals(group.getName()))
            .toList();
    for (String attribute :
        List.of(
            SubmitterAttributes.WEIGHTED_RESOURCES_USED,
            SubmitterAttributes.ACCUMULATED_USAGE,
            SubmitterAttributes.WEIGHTED_ACCUMULATED_USAGE)) {
      ad.set(
          attribute, members.stream().mapToDouble(member -> member.getDouble(attribute, 0)).sum());
    }
    ad.set(
        SubmitterAttributes.RESOURCES_USED,
        members.stream()
            .mapToLong(member -> member.getLong(SubmitterAttributes.RESOURCES_USED, 0))
            .sum());
    ad.set(
        SubmitterAttributes.LAST_USAGE_TIME,
        members.stream()
            .mapToLong(member -> member.getLong(SubmitterAttributes.LAST_USAGE_TIME, 0))
            .max()
            .orElse(0));
    GroupQuotas.Quota quota =
        settings
            .get()
            .policy()
            .quotas()
            .byGroup()
            .getOrDefault(group.getName(), new GroupQuotas.Quota(0, false, true));
    ad.set(SubmitterAttributes.CONFIG_QUOTA, quota.amount())
        .set(SubmitterAttributes.SURPLUS_POLICY, quota.acceptsSurplus() ? "byquota" : "no");
    ad.set(SubmitterAttributes.EFFECTIVE_QUOTA, group.getQuota())
        .set(SubmitterAttributes.SUBTREE_QUOTA, group.getQuota())
        .set(SubmitterAttributes.HIER_WEIGHTED_RESOURCES_USED, group.getUsage());
    return ad.set(SubmitterAttributes.PRIORITY_FACTOR, getPriorityFactor(group.getName() + "@", 0))
        .set(SubmitterAttributes.IS_ACCOUNTING_GROUP, true)
        .build();
  }

  CompletableFuture<Void> saveAccounts() {
    Map<String, ClassAd> changed = new TreeMap<>();
    for (String name : dirtySubmitters) {
      Account account = accounts.get(name);
      changed.put(name, account == null ? ClassAd.EMPTY : toRecord(account));
    }
    dirtySubmitters.removeIf(
        name -> !accounts.containsKey(name) || accounts.get(name).slotsInUse == 0);
    if (!dirtySubmitters.isEmpty()) {
      saveTimer.scheduleWithin(SAVE_DELAY);
    }
    return store.saveRecords(RECORD_TYPE, changed);
  }

  private void saveInBackground() {
    var _ = saveAccounts();
  }

  private double getPriorityFactor(String submitter, double explicitFactor) {
    double configuredFactor =
        explicitFactor > 0
            ? explicitFactor
            : settings
                .get()
                .priorityFactorsByGroup()
                .getOrDefault(settings.get().getGroupName(submitter), 0.0);
    return configuredFactor > 0
        ? configuredFactor
        : submitter.startsWith("nice-user.") ? NICE_FACTOR : settings.get().defaultPriorityFactor();
  }

  private Account getAccountForUpdate(String submitter) {
    dirtySubmitters.add(submitter);
    return advanceToNow(accounts.computeIfAbsent(submitter, _ -> fromRecord(ClassAd.EMPTY)));
  }

  private Account advanceToNow(Account account) {
    double seconds = Math.max(0, loop.millis() - account.updatedMillis) / 1000.0;
    double decay = Math.pow(0.5, seconds / settings.get().priorityHalfLife().toSeconds());
    account.priority =
        Math.max(BEST_PRIORITY, decay * account.priority + (1 - decay) * account.weightInUse);
    account.usage += seconds * account.slotsInUse;
    account.weightedUsage += seconds * account.weightInUse;
    account.lastUsageTime = account.slotsInUse > 0 ? loop.getEpochSeconds() : account.lastUsageTime;
    account.updatedMillis = loop.millis();
    account.cachedEntitlement = null;
    return account;
  }

  private ClassAd toRecord(Account account) {
    return ClassAd.builder()
        .set(SubmitterAttributes.REAL_PRIORITY, advanceToNow(account).priority)
        .set(SubmitterAttributes.PRIORITY_FACTOR, account.factor)
        .set(SubmitterAttributes.FLOOR, (long) account.floor)
        .set(SubmitterAttributes.CEILING, account.ceiling > 0 ? (long) account.ceiling : -1)
        .set(SubmitterAttributes.ACCUMULATED_USAGE, account.usage)
        .set(SubmitterAttributes.WEIGHTED_ACCUMULATED_USAGE, account.weightedUsage)
        .set(SubmitterAttributes.BEGIN_USAGE_TIME, account.beginTime)
        .set(SubmitterAttributes.LAST_USAGE_TIME, account.lastUsageTime)
        .set(SubmitterAttributes.LAST_UPDATE, loop.getEpochSeconds())
        .build();
  }

  private Account fromRecord(ClassAd stored) {
    Account account = new Account();
    account.priority = stored.getDouble(SubmitterAttributes.REAL_PRIORITY, BEST_PRIORITY);
    account.factor = stored.getDouble(SubmitterAttributes.PRIORITY_FACTOR, 0);
    account.floor = stored.getDouble(SubmitterAttributes.FLOOR, 0);
    account.ceiling = stored.getDouble(SubmitterAttributes.CEILING, 0);
    account.usage = stored.getDouble(SubmitterAttributes.ACCUMULATED_USAGE, 0);
    account.weightedUsage = stored.getDouble(SubmitterAttributes.WEIGHTED_ACCUMULATED_USAGE, 0);
    account.beginTime = stored.getLong(SubmitterAttributes.BEGIN_USAGE_TIME, 0);
    account.lastUsageTime = stored.getLong(SubmitterAttributes.LAST_USAGE_TIME, 0);
    account.updatedMillis =
        stored.getLong(SubmitterAttributes.LAST_UPDATE, loop.getEpochSeconds()) * 1000;
    return account;
  }
}
