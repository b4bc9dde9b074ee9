mod app;
mod bridge;
mod incidents;
mod log;
mod recovery;
mod site;
mod storage;
mod trim;
