mod calls;
mod rewrite;
