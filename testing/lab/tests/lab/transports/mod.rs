//! One table of the protocol and its faults, which runs over every transport.

mod faults;
pub mod link;
mod offers;
mod protocol;
mod questions;

over_every_transport! {
    protocol::the_table_of_behaviour_holds,
    protocol::initialize_agrees_on_a_version,
    protocol::modern_requests_carry_their_own_version,
    protocol::an_old_client_gets_only_blocks_that_it_knows,
    protocol::batches_work_in_the_one_version_that_has_them,
    protocol::slow_calls_delay_no_other_and_a_cancel_drops_only_reads,
    #[ignore = "needs TOOLC_DATA"]
    protocol::replies_are_valid_against_the_wire_schemas,
    protocol::progress_comes_before_the_reply_and_only_advances,
    protocol::a_report_that_is_unsent_when_the_result_is_ready_is_dropped,
    protocol::what_clients_ask_regardless_is_answered,
    protocol::ids_keys_and_digits_come_back_as_they_are,
    protocol::no_message_holds_a_line_end_of_unicode,
    faults::a_bad_message_gets_its_error_and_the_server_goes_on,
    faults::unique_items_and_nested_unions_stay_linear,
    faults::a_batch_cannot_pile_up_replies,
    faults::a_message_past_a_limit_is_refused_by_name,
    faults::a_result_past_its_limit_says_that_the_tool_did_run,
    faults::ordinary_untyped_data_fits_the_memory_budget,
    faults::a_text_that_is_too_long_meets_no_pattern,
    faults::only_calls_wait_for_a_slot,
    offers::a_uri_reaches_a_handler_only_if_it_is_sound,
    offers::a_resources_internal_errors_are_masked,
    offers::a_prompts_arguments_are_checked_and_stay_text,
    offers::logs_come_only_at_the_level_asked_for,
    offers::a_subscription_hears_of_its_own_resource,
    offers::a_task_is_polled_and_a_plain_client_gets_a_plain_call,
    offers::a_caller_runs_only_so_many_tasks,
    offers::both_eras_hear_that_the_tools_have_changed,
    offers::a_completion_says_that_there_are_more,
    offers::a_task_ends_with_its_lifetime,
    questions::earlier_revisions_ask_while_the_call_waits,
    questions::the_modern_revision_repeats_the_call,
    questions::a_value_cannot_reword_a_confirmation,
    questions::silence_withdraws_the_question,
}
