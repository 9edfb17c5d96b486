struct Account {
    balance: i32,
    history: array<i32, 3>,
}

@group(0) @binding(0) var<storage, read_write> out: array<array<i32, 6>>;

var<private> fees: array<i32, 2>;

fn add(to: ptr<function, i32>, amount: i32) {
    *to += amount;
}

fn deposit(account: ptr<function, Account>, slot: u32, fee: ptr<private, i32>) {
    add(&(*account).balance, 10);
    add(&account.history[slot], account.balance);
    (*fee)++;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    var account = Account(i32(i), array(1, 2, 3));
    var slot = i % 3;
    let first = &account.history[slot];
    deposit(&account, slot, &fees[i % 2]);
    slot = (slot + 1) % 3;
    deposit(&account, slot, &fees[0]);
    *first = -*first;
    let history = &account.history;
    out[i] = array(*&account.balance, history[0], history[1], (*history)[2], fees[0], fees[1]);
}
